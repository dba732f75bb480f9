package pool

import (
	"regexp"
	"slices"

	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

// A refusalKind is known by its error codes or, since not every pool sends those, by its words.
type refusalKind struct {
	words *regexp.Regexp
	codes []string
}

func newRefusalKind(words string, codes ...string) refusalKind {
	return refusalKind{regexp.MustCompile("(?i)" + words), codes}
}

func (k refusalKind) has(r rpc.Reason) bool {
	return slices.Contains(k.codes, r.Code) || k.words.MatchString(r.Text)
}

// Why a pool refuses a share.
var (
	tooLate   = newRefusalKind(`stale|(job|\bwork\b).*(not found|expired)|(invalid|unknown|expired) job`, "21")
	tooEasy   = newRefusalKind(`low.?diff|difficulty.*low|above.?target|high.?hash`, "23")
	loggedOut = newRefusalKind(`unauthori[sz]ed|unauthenticated|not (authori[sz]ed|authenticated|subscribed|logged in)`, "24", "25")
)

// Why a pool refuses a handshake.
var (
	badUser      = newRefusalKind(`\b(user(name)?|login|address|wallet|account|password)\b`)
	tooEarly     = newRefusalKind(`not ready|\bbusy\b|\blater\b|temporar|maintenance|syncing|internal (server )?error`)
	noSuchMethod = newRefusalKind(`(unsupported|unknown|unrecogni[sz]ed) (request|method|command)|(invalid|no such) (method|command)|`+
		`(method|command).*(not (found|supported|implemented)|does not exist)|^(unsupported|not supported)\W*$`, "-32601")
)
