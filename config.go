package powhash

import "time"

// Config says where and how a [Hasher] runs. The zero Config is the fastest CPU
// backend on every core.
//
// A backend or device that is asked for by name runs or gives an error. Only the
// automatic choice falls back, and [Info] says to what.
type Config struct {
	// Backend is one of [Algorithm.Backends], in any letter case, or empty
	// for the fastest. It is an error together with Device.
	Backend string

	// Device, from opencl.Devices or cuda.Devices, runs Search and HashBatch.
	// The zero Device is the CPU.
	Device Device

	// Threads is how many CPU threads may hash at once, up to 4096. Zero is
	// GOMAXPROCS, or as many as fit MaxMemory. A lone sha256d hash takes no
	// thread, and runs on its caller's.
	Threads int

	// CPUs, if not empty, gives the Hasher one thread for each entry, pinned to that
	// logical CPU. An entry may repeat. Those threads run Search, HashBatch and Hash,
	// and so Verify and a Device's re-checks. A lone sha256d hash, builds, a search's
	// callback and a driver's threads are not pinned.
	//
	// Threads must be 0 or len(CPUs). New copies the slice. It gives [ErrUnavailable]
	// on systems other than Linux and Windows, or if a CPU is not allowed to the process.
	// On Linux, Close unpins the threads, and Go keeps them for other goroutines. On Windows they end.
	CPUs []int

	// MaxMemory limits the bytes of host memory used for hashing. Zero is
	// 2 GiB, plus one dataset if FullDataset is set. SIMD lanes shrink to fit,
	// and then Threads if it is zero and CPUs is empty. See [Info.WantMemory].
	//
	// Set or not, it is capped by what the process's or its container's limit leaves
	// beside other Hashers and, on Linux, other processes. New fits lanes and threads to
	// that once, and sets their memory aside until Close. Each epoch is fitted when it is built.
	// If MaxMemory is zero or more than the limit leaves, lanes and threads take at most two
	// thirds of what it leaves, if they can shrink so far, so that later Hashers open too.
	MaxMemory int64

	// DeviceMemory limits the bytes of buffers on the Device, the driver's context and
	// code aside. Hashes in flight shrink to fit; if one does not, or a dataset does not,
	// that is [ErrMemory]. Allow about 1% more than a dataset and its cache. It is ignored
	// without a Device.
	//
	// Zero is no limit. But an integrated GPU's memory is the host's, so the scratch of
	// scrypt and yescrypt then counts towards MaxMemory. A dataset does not.
	DeviceMemory int64

	// FullDataset makes ProgPoW or Ethash on a CPU hold the whole dataset (the DAG),
	// not just the light cache. That takes gigabytes, and is much faster. Search and
	// Prepare wait until it is full. Other calls read what is filled and compute the rest.
	FullDataset bool

	// CacheDir is a folder in which to keep light caches and compiled GPU
	// kernels from one run to the next. They are written by the time Close
	// returns, and a failure is in [Info.BackgroundErr]. If it is empty, the
	// library does not touch the disk.
	CacheDir string

	// LaunchTime is how long one launch on a Device should take. Zero is
	// 30 ms, and the most is a minute. A search stops within about 1.5 times
	// this, and delivers a solution within about twice this. While searches are
	// often cancelled, launches are a quarter to a sixteenth as long.
	LaunchTime time.Duration

	// LookupGap makes scrypt on a Device store only one part in LookupGap
	// of its scratchpad and recompute the rest. Zero chooses from the device's
	// free memory, and the most is 1024.
	LookupGap int

	// Progress, if not nil, is called now and then during a build that takes
	// seconds. It may be called from any goroutine, must return quickly, and
	// must not call the Hasher. It is silent for a cache that is shared or comes from
	// disk: [Hasher.Prepare] and [Verifier.SetHeights] tell when a height is ready.
	Progress func(Progress)
}

// Progress says how far a build has come.
type Progress struct {
	Task        string // "cache" or "dataset"
	Epoch       uint64
	Done, Total uint64 // in units that depend on the task
}

// A Device is a GPU, or whatever else a driver lists. It is plain data, which
// may be stored and compared.
type Device struct {
	Backend string // "opencl" or "cuda"
	ID      string // unique within the Backend
	Name    string
	PCI     string // such as "0000:65:00.0", or empty; tells when both drivers list one card
	GPU     bool   // false for a CPU or an emulator
	Memory  int64  // in bytes
}
