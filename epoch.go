package powhash

// An Epoch is the heights from First to Last that share a light cache and a dataset. The
// Algorithms of the packages ethash and progpow have a method that returns a height's Epoch.
type Epoch struct {
	// Number is as in [Progress]. If a chain stops changing epochs, its final Last is the largest uint64.
	Number, First, Last uint64

	// The sizes are in bytes, as the chains' nodes give them.
	CacheSize, DatasetSize int64
}
