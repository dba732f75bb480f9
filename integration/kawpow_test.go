package integration

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"
)

// The target can be easy, since the pool recomputes all 256 bits of each share's mix.
const kawPowOdds = 4

func startKawPow(t *testing.T, height int) (*scriptedChain, *pool) {
	t.Helper()
	chain := new(scriptedChain)
	chain.height.Store(int64(height))
	return chain, startPool(t, "kawpow", kawPowOdds, serveRPC(t, chain.answer))
}

func TestKawPowSharesPassThePoolsChecker(t *testing.T) {
	t.Parallel()
	const sharesEach = 10
	heights := []int{2, 3, 7499, 7500} // a period is 3 blocks, and an epoch 7500
	chain, p := startKawPow(t, heights[0])
	m := startMiner(t, p, p.address, "kawpow")
	for _, height := range heights {
		chain.height.Store(int64(height))
		m.await(fmt.Sprint("shares at height ", height), func() bool {
			l := p.ledger()
			return l.refused > 0 || l.heights[height] >= sharesEach
		})
	}
	l := m.finish()
	t.Logf("accepted at each height: %v", l.heights)
	if l.refused > 0 {
		t.Errorf("the pool refused shares: %q", l.reasons)
	}
}

func TestKawPowShareWithAChangedMixIsRefused(t *testing.T) {
	t.Parallel()
	// The mix is a share's last item. Every second share has one bit of it changed.
	lastDigit, submitted := regexp.MustCompile(`"0x[0-9a-f]{63}([0-9a-f])"]`), 0
	_, p := startKawPow(t, 1)
	m := startMiner(t, p, startRelay(t, p, func(line string) string {
		at := lastDigit.FindStringSubmatchIndex(line)
		if at == nil {
			return line
		}
		digit, _ := strconv.ParseInt(line[at[2]:at[3]], 16, 0)
		digit ^= int64(submitted % 2)
		submitted++
		return fmt.Sprintf("%s%x%s", line[:at[2]], digit, line[at[3]:])
	}), "kawpow")
	m.await("verdicts", func() bool {
		s := m.status()
		return s.accepted+s.rejected >= 20
	})

	l := m.finish()
	if l.refused != (l.accepted+l.refused)/2 {
		t.Errorf("every second share should have been refused: %v", l)
	}
	for _, reason := range l.reasons {
		if reason != "submission is not valid" {
			t.Fatalf("a share was refused before the checker saw it: %s", reason)
		}
	}
}
