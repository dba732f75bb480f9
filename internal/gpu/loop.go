package gpu

// Loop cuts a long loop into launches of about LaunchTime each, so that it can be cancelled
// and does not trip a display's watchdog timer. It calls launch with consecutive ranges of the
// steps from 0 up to n, and launch enqueues them. threads is proportional to the work in one
// step, such as the hashes or the groups in this batch.
func (s *Stream) Loop(rate *RateEstimate, n uint64, threads int, launch func(from, to uint64)) {
	for from := uint64(0); from < n; {
		slice := rate.slice(n-from, max(threads, 1), s.timeline.launchTime)
		if slice.steps < n {
			s.flush(workload{}) // so that the slice is timed alone
		}
		s.timeline.makeRoom(s.ctx, slice)
		if s.Err() != nil {
			return
		}
		_, sure := slice.expected()
		launch(from, from+slice.steps)
		s.flush(slice)
		if !sure {
			_ = s.Wait() // to time this slice before sizing the next
		}
		from += slice.steps
	}
}
