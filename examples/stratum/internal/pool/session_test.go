package pool

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/ethash"
	"github.com/powhash/powhash/examples/stratum/internal/dialect"
	"github.com/powhash/powhash/examples/stratum/internal/rpc"
)

type noTally struct{}

func (noTally) Difficulty(float64, powhash.Target) {}
func (noTally) Accepted()                          {}
func (noTally) Refused(bool, string)               {}
func (noTally) Lost(int)                           {}

func TestDeadlines(t *testing.T) {
	start := time.Now()
	asked := func(method string) map[string]sent { return map[string]sent{"1": {method: method, at: start}} }
	for _, c := range []struct {
		session *session
		says    string
	}{
		{&session{unanswered: asked(rpc.Submit)}, "has not answered"},
		{&session{loggedIn: true}, "has sent no job for 1m0s"},
		{&session{loggedIn: true, jobs: jobs{lastParams: rpc.Value("[]")}}, "no job that can be mined"},
		{&session{loggedIn: true, jobs: jobs{current: new(dialect.Job)}, unanswered: asked(rpc.SubscribeExtranonce)}, "<nil>"},
		{&session{unanswered: asked(rpc.SuggestDifficulty)}, "<nil>"},
		{&session{probe: time.Minute}, "no sign of speaking"},
		{&session{probe: time.Minute, outcome: outcome{shown: true}}, "<nil>"},
	} {
		s := c.session
		s.Times, s.connected, s.heard, s.idleSince = UsualTimes, start, start, start
		early, late := s.checkDeadlines(start.Add(time.Minute-1)), s.checkDeadlines(start.Add(time.Minute+1))
		if early != nil || !strings.Contains(fmt.Sprint(late), c.says) {
			t.Errorf("%v, and later %v; want %s", early, late, c.says)
		}
	}
}

func TestARefusalBringsThePollForward(t *testing.T) {
	address := Address{Dialects: dialect.For(ethash.Ethash, dialect.User{Name: "me"})[1:]}
	f := newFailover(context.Background(), Config{Pools: []Address{address}, Times: UsualTimes, Tally: noTally{}})
	defer f.end(nil)
	ours, theirs := net.Pipe()
	defer ours.Close()
	go func() { _, _ = io.Copy(io.Discard, theirs) }()
	s := f.newSession(f.ctx, f.pools[0])
	s.conn, s.polls, s.lastPoll = ours, true, time.Now().Add(-time.Second)

	refused := sent{rpc.SubmitWork, time.Now(), &share{offer: &offer{job: new(dialect.Job)}}}
	if err := s.handleVerdict(rpc.Message{Result: rpc.Value("false")}, refused); err != nil || s.unanswered["1"].method != rpc.GetWork {
		t.Errorf("%v, with the requests %v", err, s.unanswered)
	}
}

// FuzzSession hands lines to a session that has no miner.
func FuzzSession(f *testing.F) {
	zeros, prevhash, branch := strings.Repeat("0", 64), strings.Repeat("a0b0c0d0", 8), strings.Repeat("01234567", 8)
	const login = `{"id":2,"result":true}` + "\n"
	f.Add(byte(0), `{"id":1,"result":[[],"01",4]}`+"\n"+login+`{"method":"mining.set_difficulty","params":[0.5]}`+"\n"+
		`{"method":"mining.notify","params":["j","`+prevhash+`","c1","c2",["`+branch+`"],"20000004","1d00ffff","504e86b9",true]}`)
	f.Add(byte(1), `{"id":1,"result":[0,"01"]}`+"\n"+login+`{"method":"client.reconnect","params":["a",1,2]}`+"\n"+
		`{"method":"mining.notify","params":["j","`+branch+`","`+zeros+`","ff",true,7,"1d00ffff"]}`)
	f.Add(byte(2), `{"id":1,"result":[0,"01"]}`+"\n"+login+`{"method":"mining.notify","params":["j","`+zeros+`","`+branch+`",true]}`)
	f.Add(byte(3), `{"id":1,"result":true}`+"\n"+`{"result":["`+branch+`","`+zeros+`","ff","0x1"]}`)
	f.Add(byte(4), `{"id":1,"result":[[],"01",4]}`+"\n"+login+
		`{"method":"mining.notify","params":["j","`+prevhash+`","`+zeros+zeros+`","c1","c2",[],"20000004","1d00ffff","504e86b9",true]}`)
	f.Add(byte(7), `{"id":1,"result":true}`+"\n"+`{"method":"mining.notify","params":["j","`+branch+`","`+zeros+`","ff"]}`)
	names := []string{"sha256d", "kawpow", "etchash", "progpowz", "yespowereqpay"}
	f.Fuzz(func(t *testing.T, which byte, lines string) {
		algorithm, err := powhash.Lookup(names[int(which)%len(names)])
		if err != nil {
			t.Fatal(err)
		}
		dialects := dialect.For(algorithm, dialect.User{Name: "me"})
		var logged strings.Builder
		failover := newFailover(context.Background(), Config{
			Pools: []Address{{Host: "127.0.0.1", Port: "1", User: "me", Dialects: dialects[int(which)%len(dialects):]}},
			Scale: Scale{algorithm.Diff1(), 1}, Times: UsualTimes, DumpProtocol: true, Log: log.New(&logged, "", 0), Tally: noTally{},
		})
		defer failover.end(nil)
		ours, theirs := net.Pipe()
		defer ours.Close()
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		s := failover.newSession(failover.ctx, failover.pools[0])
		s.conn = ours
		err = s.call(s.dialect.Greeting("x"), nil)
		for _, line := range strings.SplitAfter(lines, "\n") {
			var received rpc.Message
			if err == nil && json.Unmarshal([]byte(line), &received) == nil {
				err = s.handle(received)
			}
			if len(failover.jobs) == 0 {
				continue
			}
			job := <-failover.jobs
			piece := job.Piece(job.Pieces - 1)
			if _, err := json.Marshal(piece.request(powhash.Solution{})); err != nil {
				t.Error(err)
			}
			if piece.Count == 0 || algorithm.Screen(powhash.Share{Work: piece.Work, NoMix: true}) == powhash.Malformed {
				t.Errorf("a piece of %d nonces, with the header %x", piece.Count, piece.Header)
			}
		}
		if text := fmt.Sprint(&logged, err); strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("the log holds a control character: %q", text)
		}
	})
}
