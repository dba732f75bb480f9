package keccak

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"golang.org/x/crypto/sha3"
)

func eachISA[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(T, ISA)) {
	for isa := range ISA(len(isas)) {
		t.Run(isa.String(), func(t T) {
			if !isa.Available() {
				t.Skipf("no %s on this machine or in this build", isa)
			}
			test(t, isa)
		})
	}
}

func outside(message []byte) []byte {
	h := sha3.NewLegacyKeccak512()
	h.Write(message)
	return h.Sum(nil)
}

func TestSum512(t *testing.T) {
	message := make([]byte, 3*Rate+2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(message)
	eachISA(t, func(t *testing.T, isa ISA) {
		for size := range message {
			if got, want := isa.Sum512(message[:size]), outside(message[:size]); !bytes.Equal(got[:], want) {
				t.Fatalf("%d bytes: %x, want %x", size, got, want)
			}
		}
		if n := testing.AllocsPerRun(5, func() { isa.Sum512(message) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func TestPermuteLanes(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	eachISA(t, func(t *testing.T, isa ISA) {
		for n := range Lanes + 1 {
			var messages [Lanes][Rate - 1]byte
			var s States
			for lane := range messages {
				_, _ = random.Read(messages[lane][:])
				var state State
				state.AbsorbLast(messages[lane][:])
				s.SetLane(lane, &state)
			}
			before := s
			isa.PermuteLanes(&s, n)
			for lane := range Lanes {
				state := s.Lane(lane)
				var got [Size]byte
				state.Put(&got)
				whole := before.Lane(lane)
				Generic.Permute(&whole)
				if lane < n && (!bytes.Equal(got[:], outside(messages[lane][:])) || state != whole) {
					t.Errorf("lane %d of %d is wrong", lane, n)
				}
				if lane-lane%isa.Width() >= n && state != before.Lane(lane) {
					t.Errorf("lane %d changed with the first %d", lane, n)
				}
			}
		}
	})
}

func BenchmarkPermute(b *testing.B) {
	eachISA(b, func(b *testing.B, isa ISA) {
		var s State
		for b.Loop() {
			isa.Permute(&s)
		}
	})
}

func BenchmarkPermuteLanes(b *testing.B) {
	eachISA(b, func(b *testing.B, isa ISA) {
		var s States
		for b.Loop() {
			isa.PermuteLanes(&s, Lanes)
		}
	})
}
