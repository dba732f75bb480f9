package sha256d_test

import (
	"fmt"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/sha256d"
)

func ExampleSum() {
	sum := sha256d.Sum([]byte("hello"))
	fmt.Printf("%x\n", sum)
	fmt.Println(powhash.DigestFromLE(sum)) // as an explorer would print it
	// Output:
	// 9595c9df90075148eb06860365df33584b75bff782a510c6cd4883a419833d50
	// 503d8319a48348cdc610a582f7bf754b5833df65038606eb48510790dfc99595
}
