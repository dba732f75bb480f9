package dag

import (
	"context"
	"runtime"
	"time"

	"github.com/powhash/powhash/internal/engine"
)

// A yielder is the Stop of a build, on one goroutine. It gives up its core each millisecond,
// or timers and verdicts would each wait out a time slice.
type yielder struct {
	ctx     context.Context
	yieldAt time.Time
}

func yielding(ctx context.Context) engine.Stop { return &yielder{ctx: ctx} }

func (y *yielder) Err() error {
	if time.Until(y.yieldAt) <= 0 {
		start := time.Now()
		runtime.Gosched()
		// If others kept the core for long, the build keeps it longer too, so that a
		// busy program does not starve it.
		y.yieldAt = time.Now().Add(max(time.Millisecond, time.Since(start)/4))
	}
	return y.ctx.Err()
}
