package mem

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCgroupHeadroom(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"none":      {nil, math.MaxInt64},
		"unlimited": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, math.MaxInt64},
		"container": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "536870912\n"}, 512<<20 - 100},
		"a parent's": {map[string]string{
			"proc/self/cgroup":                                 "0::/pools.slice/rvn.service\n",
			"sys/fs/cgroup/pools.slice/memory.max":             "1000\n",
			"sys/fs/cgroup/pools.slice/rvn.service/memory.max": "2000\n",
		}, 900},
		"version 1, told the host's path": {map[string]string{
			"proc/self/cgroup":                           "5:cpu,cpuacct:/docker/ab\n4:memory:/docker/ab\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n",
			"sys/fs/cgroup/memory/memory.stat":           "rss 7\ntotal_rss_huge 9\ntotal_rss 500\ntotal_cache 2000\n",
		}, 2500},
		"version 1, unlimited": {map[string]string{
			"proc/self/cgroup":                           "4:memory:/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "9223372036854771712\n",
		}, math.MaxInt64},
		"throttled": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/memory.high": "5000\n"}, 4900},
		"beside a database": {map[string]string{
			"proc/self/cgroup":          "0::/\n",
			"sys/fs/cgroup/memory.max":  "5000\n",
			"sys/fs/cgroup/memory.stat": "inactive_anon 1\nanon 2000\nfile 2900\nshmem 1000\nanon_thp 7\n",
		}, 2000},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupHeadroom(root, 100); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestMappedMemoryCountsUntilItIsTouched(t *testing.T) {
	const size = 8 * HugePage
	r, err := Map(size)
	if err != nil {
		t.Fatal(err)
	}
	check := func(when string, want int64) {
		t.Helper()
		ledger.Lock()
		defer ledger.Unlock()
		if got := untouched(); got != want {
			t.Errorf("%s, %d bytes are untouched, want %d", when, got, want)
		}
	}
	check("at first", size)
	for i := range size / 4 {
		r.Bytes[i] = 1
	}
	check("after writing a quarter", size/4*3)
	r.Free()
	check("after Free", 0)
}
