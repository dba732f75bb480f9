//go:build go1.25

package epoch

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestShared(t *testing.T) {
	withStore(t, 1, func(f *fake) {
		var shared Shared[string, Data]
		acquire := func(deadline time.Duration) (release func(), reports []uint64, err error) {
			ctx, cancel := context.WithTimeout(f.Context(), deadline)
			defer cancel()
			_, release, err = shared.Acquire(ctx, "key", func(ctx context.Context, m *Progress) (Data, error) {
				m.Total.Store(5)
				defer m.Done.Store(5)
				return fakeSource{f}.Build(ctx, 1)
			}, func(done, _ uint64) { reports = append(reports, done) })
			return release, reports, err
		}
		_, _, err := acquire(time.Second / 2)
		f.is(err, context.DeadlineExceeded)
		f.holds()

		go func() { _, _, _ = acquire(time.Second / 2) }()
		synctest.Wait()
		first, reports, err := acquire(time.Hour)
		if err != nil || len(reports) < 9 || slices.Index(reports, 5) != len(reports)-1 {
			f.Fatalf("one who joined a build got the reports %v, and %v", reports, err)
		}
		second, reports, err := acquire(time.Hour)
		if err != nil || len(reports) > 0 {
			f.Fatalf("one who came after it got the reports %v, and %v", reports, err)
		}
		first()
		f.holds(1)
		second()
		f.holds()
		f.built(1, 1)
	})
}
