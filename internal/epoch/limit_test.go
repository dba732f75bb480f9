//go:build go1.25

package epoch

import (
	"testing"
	"time"
)

func TestHashesSeldomReadTheLimitForADatasetThatItRefuses(t *testing.T) {
	withDatasets(t, 2, func(f *fake) {
		f.locked(func() { f.processLimit = datasetSize + 10 })
		f.is(f.prepare(99, 100), nil)
		f.holdsDatasets(0)

		reads, available := 0, f.limit.Available
		f.limit.Available = func() int64 {
			reads++
			return available()
		}
		for range 100 {
			f.hash(100)
		}
		if reads > 2 {
			t.Errorf("100 hashes read the limit %d times", reads)
		}

		f.locked(func() { f.processLimit = 2*datasetSize + 10 })
		time.Sleep(time.Second)
		f.hash(100)
		f.holdsDatasets(0, 1)
	})
}
