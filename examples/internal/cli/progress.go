package cli

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/powhash/powhash"
)

// Terminal returns standard error if that is a terminal, and otherwise discards.
func Terminal() io.Writer {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return os.Stderr
	}
	return io.Discard
}

// DescribeBuild says how far a build has come.
func DescribeBuild(p powhash.Progress) string {
	return fmt.Sprintf("building the %s of epoch %d: %d%%", p.Task, p.Epoch, 100*p.Done/max(p.Total, 1))
}

// A ProgressLine is a line of a terminal that is written over. The cursor rests at
// its start, so Clear also wipes out the ^C that a terminal echoes.
type ProgressLine struct {
	Terminal io.Writer

	mu    sync.Mutex
	width int // the length of the text that is showing
}

// Show replaces the line's text. Any goroutine may call it.
func (l *ProgressLine) Show(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if text != "" || l.width > 0 {
		fmt.Fprintf(l.Terminal, "\r%-*s\r", l.width, text)
	}
	l.width = len(text)
}

// ShowBuild is for [powhash.Config.Progress].
func (l *ProgressLine) ShowBuild(p powhash.Progress) { l.Show(DescribeBuild(p)) }

// Clear leaves the line empty for other output.
func (l *ProgressLine) Clear() { l.Show("") }
