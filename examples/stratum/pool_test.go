package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/powhash/powhash/examples/stratum/internal/pool"
)

// What the miner is expected to send.
const (
	userAgent           = "powhash-stratum/1"
	subscribe           = "mining.subscribe"
	authorize           = "mining.authorize"
	subscribeExtranonce = "mining.extranonce.subscribe"
	suggestDifficulty   = "mining.suggest_difficulty"
	submit              = "mining.submit"
	submitLogin         = "eth_submitLogin"
	getWork             = "eth_getWork"
	submitWork          = "eth_submitWork"

	maxUnanswered = 16
)

// testTimes are short where a test waits for them. The rest never pass unless a test
// shortens them, so that a slow machine changes nothing.
var testTimes = pool.Times{
	FirstBackOff: 10 * time.Millisecond, Settle: 20 * time.Millisecond,
	HeadStart: time.Hour, LongRun: time.Hour, Probe: time.Hour, Poll: time.Hour, Deadline: time.Hour,
}

// A rig starts miners whose options it has adjusted.
type rig struct{ adjust func(*options) }

// A scriptedPool is the other end of the miner's connections, scripted by a test.
type scriptedPool struct {
	*testing.T
	listener net.Listener
	conn     net.Conn
	lines    *bufio.Scanner
	log      *transcript
	stop     func() error // ends the miner, and returns what it did
}

// A transcript is the miner's log.
type transcript struct {
	sync.Mutex
	text []byte
}

func (l *transcript) Write(b []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text = append(l.text[max(len(l.text)-1<<16, 0):], b...)
	return len(b), nil
}

func (l *transcript) String() string {
	l.Lock()
	defer l.Unlock()
	return string(l.text)
}

func (l *transcript) clear() {
	l.Lock()
	defer l.Unlock()
	l.text = nil
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// mineOn starts a miner on the listener, or on the pools that the arguments name.
func mineOn(t *testing.T, listener net.Listener, args ...string) *scriptedPool {
	return rig{}.mineOn(t, listener, args...)
}

func (r rig) mineOn(t *testing.T, listener net.Listener, args ...string) *scriptedPool {
	p := &scriptedPool{T: t, listener: listener, log: new(transcript)}
	if !slices.Contains(args, "-o") {
		args = append([]string{"-o", listener.Addr().String(), "-u", "me"}, args...)
	}
	o, err := parseOptions(append([]string{"-a", "sha256d", "-t", "1", "-status", "50ms"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	silence := o.client.Times.Silence
	o.client.Times = testTimes
	o.client.Times.Silence = silence
	if r.adjust != nil {
		r.adjust(&o)
	}

	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, o, p.log)
		listener.Close()
	}()
	p.stop = sync.OnceValue(func() error { cancel(); return <-ended })
	t.Cleanup(func() {
		p.hangUp() // or the miner would wait for its last answers
		err := p.stop()
		if t.Failed() {
			t.Logf("the miner ended with %v, and logged:\n%s", err, p.log)
		}
	})
	return p
}

// mineOnTwo starts a miner with a backup pool. The users are "me" and "spare".
func mineOnTwo(t *testing.T, scheme string, args ...string) (main, backup *scriptedPool) {
	return rig{}.mineOnTwo(t, scheme, args...)
}

func (r rig) mineOnTwo(t *testing.T, scheme string, args ...string) (main, backup *scriptedPool) {
	first, second := listen(t), listen(t)
	main = r.mineOn(t, first, append(args, "-o", scheme+first.Addr().String(), "-u", "me", "-o", scheme+second.Addr().String(), "-u", "spare")...)
	backup = &scriptedPool{T: t, listener: second, log: main.log}
	t.Cleanup(backup.hangUp)
	return main, backup
}

func (p *scriptedPool) accept() {
	p.Helper()
	conn, err := p.listener.Accept()
	if err != nil {
		p.Fatal(err)
	}
	p.hangUp()
	p.conn, p.lines = conn, bufio.NewScanner(conn)
}

func (p *scriptedPool) hangUp() {
	if p.conn != nil {
		p.conn.Close()
	}
}

type call struct {
	ID     any
	Method string
	Params texts
	Worker string
	Result any
}

// texts are params, of which numbers are kept as they were written.
type texts []string

func (list *texts) UnmarshalJSON(b []byte) error {
	var items []json.RawMessage
	err := json.Unmarshal(b, &items)
	for _, item := range items {
		*list = append(*list, strings.Trim(string(item), `"`))
	}
	return err
}

func (p *scriptedPool) next() (c call) {
	p.Helper()
	if p.conn.SetReadDeadline(time.Now().Add(2*time.Minute)) != nil || !p.lines.Scan() {
		p.Fatalf("the miner sent no more: %v", p.lines.Err())
	}
	if err := json.Unmarshal(p.lines.Bytes(), &c); err != nil {
		p.Fatalf("the miner sent %q: %v", p.lines.Text(), err)
	}
	return c
}

func (p *scriptedPool) expect(method string) call {
	p.Helper()
	c := p.next()
	if c.Method != method {
		p.Fatalf("the miner sent %s, want %s", p.lines.Text(), method)
	}
	return c
}

func (p *scriptedPool) say(format string, args ...any) { fmt.Fprintf(p.conn, format+"\n", args...) }

func (p *scriptedPool) answer(c call, result string) { p.say(`{"id":%v,"result":%s}`, c.ID, result) }

func (p *scriptedPool) tell(method string, params ...any) {
	text, _ := json.Marshal(params)
	p.say(`{"id":null,"method":%q,"params":%s}`, method, text)
}

// greet takes a new connection through to the first job.
func (p *scriptedPool) greet(subscription string) {
	p.Helper()
	p.accept()
	p.answer(p.expect(subscribe), subscription)
	p.answer(p.expect(authorize), "true")
	p.answer(p.expect(subscribeExtranonce), "true")
}

// share accepts shares until one is for the given job, and returns its params.
func (p *scriptedPool) share(job string) []string {
	p.Helper()
	for {
		c := p.expect(submit)
		p.answer(c, "true")
		if c.Params[1] == job {
			return c.Params
		}
	}
}

// drain accepts shares until the miner hangs up, and returns them.
func (p *scriptedPool) drain() (shares []call) {
	p.Helper()
	for p.conn.SetReadDeadline(time.Now().Add(2*time.Minute)) == nil && p.lines.Scan() {
		var c call
		if err := json.Unmarshal(p.lines.Bytes(), &c); err != nil {
			p.Fatalf("the miner sent %q: %v", p.lines.Text(), err)
		}
		p.answer(c, "true")
		shares = append(shares, c)
	}
	if errors.Is(p.lines.Err(), os.ErrDeadlineExceeded) {
		p.Fatal("the miner did not hang up")
	}
	return shares
}

// sync returns once the miner has read all that was said, with the shares that came meanwhile, unanswered.
func (p *scriptedPool) sync() (shares []call) {
	p.Helper()
	p.say(`{"id":"sync","method":"client.get_version"}`)
	for c := p.next(); c.ID != "sync" || c.Result != userAgent; c = p.next() {
		shares = append(shares, c)
	}
	return shares
}

// hold reads shares, and answers none, until the miner may send no more.
func (p *scriptedPool) hold() (shares []call) {
	p.Helper()
	for range maxUnanswered {
		shares = append(shares, p.expect(submit))
	}
	return shares
}

func (p *scriptedPool) acceptAll(shares []call) {
	for _, c := range shares {
		p.answer(c, "true")
	}
}

// start takes a new connection through to mining the job "j".
func (p *scriptedPool) start(extranonce1 string, difficulty float64) {
	p.Helper()
	p.greet(`[[],"` + extranonce1 + `",4]`)
	p.tell("mining.set_difficulty", difficulty)
	p.notify("j", true)
}

func (p *scriptedPool) awaitLog(text string) {
	p.Helper()
	p.awaitMatch(regexp.QuoteMeta(text))
}

func (p *scriptedPool) awaitMatch(pattern string) {
	p.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(time.Minute); !wanted.MatchString(p.log.String()); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("the log never said %s", pattern)
		}
	}
}

// The job of the Bitcoin dialect that the tests use.
var (
	prevhash = "00010203" + strings.Repeat("a0b0c0d0", 7)
	zeros    = strings.Repeat("0", 64) // also the seed of epoch 0
	branch   = strings.Repeat("0123456789abcdef", 4)
)

func (p *scriptedPool) notify(id string, clean bool) {
	p.tell("mining.notify", id, prevhash, "c1", "c2c2", []string{branch}, "20000004", "1d00ffff", "504e86b9", clean)
}

func fromHex(text string) []byte {
	b, _ := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	return b
}

func twice(b []byte) []byte {
	once := sha256.Sum256(b)
	sum := sha256.Sum256(once[:])
	return sum[:]
}

// headerOf rebuilds a share's header as a pool would.
func headerOf(extranonce1 string, submitted []string) []byte {
	root := twice(append(twice(fromHex("c1"+extranonce1+submitted[2]+"c2c2")), fromHex(branch)...))
	ntime, nonce := fromHex(submitted[3]), fromHex(submitted[4])
	slices.Reverse(ntime)
	slices.Reverse(nonce)
	return slices.Concat(fromHex("04000020"+"03020100"+strings.Repeat("d0c0b0a0", 7)), root, ntime, fromHex("ffff001d"), nonce)
}

// checkShare wants a sha256d digest that begins with the given number of zero bytes.
func (p *scriptedPool) checkShare(extranonce1 string, submitted []string, zeros int) {
	p.Helper()
	if digest := twice(headerOf(extranonce1, submitted)); slices.Max(digest[32-zeros:]) != 0 {
		p.Fatalf("the share %q has the digest %x, in little-endian", submitted, digest)
	}
}
