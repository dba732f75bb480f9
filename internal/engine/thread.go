package engine

import (
	"github.com/powhash/powhash/internal/affinity"
	"github.com/powhash/powhash/internal/link"
)

// A thread runs one worker's tasks on one CPU. The nil thread runs them on its caller's.
type thread struct {
	cpu     int
	tasks   chan task
	results chan error
	running bool
}

// A task is a worker and one of its methods. Unlike a closure, it needs no allocation.
type task struct {
	worker *worker
	method func(*worker) error
}

func newThread(cpu int) *thread {
	return &thread{cpu: cpu, tasks: make(chan task), results: make(chan error)}
}

func (t *thread) start() error {
	err := affinity.Go(t.cpu, t.serve)
	t.running = err == nil
	return err
}

func (t *thread) serve() {
	defer func() {
		t.running = false
		t.results <- link.ErrExited // stop receives this, or else run, if a user's hash ended the goroutine
	}()
	for task := range t.tasks {
		t.results <- task.method(task.worker)
	}
}

func (t *thread) run(w *worker, method func(*worker) error) error {
	if t == nil {
		return method(w)
	}
	if !t.running {
		if err := t.start(); err != nil {
			return err
		}
	}
	t.tasks <- task{w, method}
	return <-t.results
}

func (t *thread) stop() {
	if t != nil && t.running {
		close(t.tasks)
		<-t.results
	}
}
