package dag

import (
	"context"
	"runtime"
	"time"

	"github.com/powhash/powhash/internal/engine"
)

// A yielder is the Stop of a build, on one goroutine. It yields to the scheduler every millisecond.
// Otherwise the program's timers and verdicts would each wait for a whole time slice.
type yielder struct {
	ctx     context.Context
	yieldAt time.Time
}

func yielding(ctx context.Context) engine.Stop { return &yielder{ctx: ctx} }

func (y *yielder) Err() error {
	if time.Until(y.yieldAt) <= 0 {
		start := time.Now()
		runtime.Gosched()
		// If other goroutines ran for long, the build runs longer before it yields again, so that a
		// busy program does not starve it.
		y.yieldAt = time.Now().Add(max(time.Millisecond, time.Since(start)/4))
	}
	return y.ctx.Err()
}
