package progpow

import (
	"context"
	"slices"
	"sync"

	"github.com/powhash/powhash/internal/gpu"
	"github.com/powhash/powhash/internal/link"
	"github.com/powhash/powhash/internal/waitgroup"
)

const (
	// periodsAhead is how many periods are compiled at once.
	periodsAhead = 4

	// periodsKept counts the periods compiled ahead, the loaded period and the period before it.
	periodsKept = periodsAhead + 2
)

// A periodKey is all that the source of run_rounds depends on.
type periodKey struct {
	number uint64
	parts  int // of the dataset
}

// periods compiles kernels in the background, and caches the most recently wanted.
type periods struct {
	compile    func(periodKey) (*gpu.Module, error)
	compiling  chan struct{} // a semaphore that bounds the compiles under way
	goroutines waitgroup.Group

	mu     sync.Mutex
	kept   []*period // the least recently wanted first
	loaded *period
}

type period struct {
	key      periodKey
	module   *gpu.Module
	err      error
	compiled chan struct{}
	dropped  chan struct{}
}

func (ps *periods) init(compile func(periodKey) (*gpu.Module, error)) {
	ps.compile, ps.compiling = compile, make(chan struct{}, periodsAhead)
}

// want returns a period whose kernel is compiled or being compiled. If load is set, the period
// is not evicted until another is loaded.
func (ps *periods) want(key periodKey, load bool) *period {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var p *period
	if i := slices.IndexFunc(ps.kept, func(p *period) bool { return p.key == key }); i >= 0 {
		p = ps.kept[i]
		ps.kept = slices.Delete(ps.kept, i, i+1)
	} else {
		p = &period{key: key, compiled: make(chan struct{}), dropped: make(chan struct{})}
		ps.goroutines.Go(func() { ps.compileAndFree(p) })
	}
	ps.kept = append(ps.kept, p)
	if load {
		ps.loaded = p
	}
	if len(ps.kept) > periodsKept {
		ps.drop(ps.kept[slices.IndexFunc(ps.kept, func(p *period) bool { return p != ps.loaded })])
	}
	return p
}

// compileAndFree compiles a period, and frees it once it is dropped.
func (ps *periods) compileAndFree(p *period) {
	select {
	case ps.compiling <- struct{}{}:
	case <-p.dropped:
		return
	}
	p.module, p.err = ps.compile(p.key)
	<-ps.compiling
	if p.err != nil {
		ps.mu.Lock()
		ps.drop(p) // so that the next call tries again
		ps.mu.Unlock()
	}
	close(p.compiled)
	<-p.dropped
	p.module.Free()
}

func (ps *periods) drop(p *period) {
	if i := slices.Index(ps.kept, p); i >= 0 {
		ps.kept = slices.Delete(ps.kept, i, i+1)
		close(p.dropped)
	}
}

func (p *period) wait(ctx context.Context) (*gpu.Module, error) {
	if err := link.Wait(ctx, p.compiled); err != nil {
		return nil, err
	}
	return p.module, p.err
}

func (ps *periods) close() {
	ps.mu.Lock()
	for len(ps.kept) > 0 {
		ps.drop(ps.kept[0])
	}
	ps.mu.Unlock()
	ps.goroutines.Wait()
}
