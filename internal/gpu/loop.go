package gpu

// Loop cuts a long loop into launches of about LaunchTime each, so that it can be
// cancelled and trips no watchdog. It calls launch with consecutive ranges of
// the steps from 0 up to n, and launch enqueues them. threads is any measure of
// how much work a step is this time.
func (s *Stream) Loop(m *Meter, n uint64, threads int, launch func(from, to uint64)) {
	for from := uint64(0); from < n; {
		slice := m.slice(n-from, max(threads, 1), s.line.launchTime)
		if slice.steps < n {
			s.flush(job{}) // so that the slice is timed alone
		}
		if s.line.makeRoom(s.ctx, slice); s.Err() != nil {
			return
		}
		_, sure := slice.expected()
		launch(from, from+slice.steps)
		if s.flush(slice); !sure {
			_ = s.Wait()
		}
		from += slice.steps
	}
}
