package main

import (
	"strings"
	"testing"
)

// Operators' scripts take a pool's block and difficulty from the lines that follow its connection.
func TestEachConnectionLogsItsBlockAndDifficultyOnce(t *testing.T) {
	main, backup := mineOnTwo(t, "", "-status", "1h")
	wantEach := func(when string, want int) {
		t.Helper()
		for _, line := range []string{" new block, after ", " difficulty "} {
			if got := strings.Count(main.log.String(), line); got != want {
				t.Fatalf("%s, the log has %q %d times, want %d", when, line, got, want)
			}
		}
	}
	main.start("01", oneZero)
	main.sync()
	wantEach("at the start", 1)

	main.hangUp()
	backup.start("02", oneZero)
	backup.sync()
	wantEach("on the backup", 2)

	main.start("03", oneZero)
	main.sync()
	wantEach("back on the main pool", 3)
}

func TestABadJobRepeatsNeitherBlockNorDifficulty(t *testing.T) {
	p := mineOn(t, listen(t), "-status", "1h")
	p.start("01", oneZero)
	p.tell("mining.notify", "cannot be mined")
	p.notify("k", true)
	p.sync()
	for line, want := range map[string]int{" mining for ": 2, " new block, after ": 1, " difficulty ": 1} {
		if got := strings.Count(p.log.String(), line); got != want {
			t.Errorf("the log has %q %d times, want %d", line, got, want)
		}
	}
}
