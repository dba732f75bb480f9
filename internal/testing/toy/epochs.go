package toy

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/powhash/powhash"
	"github.com/powhash/powhash/internal/epoch"
)

// Epochs is the [epoch.Source] of the toy, whose epochs are only numbers.
type Epochs struct {
	Built, Held atomic.Int64 // of light caches
	Datasets    atomic.Int64 // that are held

	// Building, if not nil, is called at the start of each build, and an error
	// that it returns is the build's.
	Building func(ctx context.Context, number uint64) error

	// Filling, if not nil, gives epochs a dataset. It is called for each of the dataset's
	// FillSteps, and must return the context's error if that ends first.
	Filling func(ctx context.Context, number uint64) error

	// MapErr, if not nil, is the error of allocating a dataset.
	MapErr error
}

// FillSteps is how many calls of Epochs.Filling fill a dataset.
const FillSteps = 10

type epochData struct {
	number uint32
	held   *atomic.Int64
}

type datasetData struct {
	epochData
	source *Epochs
	filled atomic.Int64
}

func numberOf(data epoch.Data) uint32 {
	if d, ok := data.(*datasetData); ok {
		return d.number
	}
	return data.(*epochData).number
}

// Filled returns how many steps of a dataset are done, which is none for a light cache.
func Filled(data epoch.Data) int {
	if d, ok := data.(*datasetData); ok {
		return int(d.filled.Load())
	}
	return 0
}

// EpochAt implements [epoch.Calendar].
func (*Epochs) EpochAt(height uint64) (number, lastHeight uint64, err error) {
	if height > MaxHeight {
		return 0, 0, fmt.Errorf("%w: %d", powhash.ErrHeight, height)
	}
	number = height / EpochLength
	return number, (number+1)*EpochLength - 1, nil
}

// Sizes implements [epoch.Source].
func (e *Epochs) Sizes(uint64) (cache, dataset int64) {
	if e.Filling == nil {
		return EpochSize, 0
	}
	return EpochSize, DatasetSize
}

// IsShared implements [epoch.Source].
func (*Epochs) IsShared(uint64) bool { return false }

// Build implements [epoch.Source].
func (e *Epochs) Build(ctx context.Context, number uint64) (epoch.Data, error) {
	if e.Building != nil {
		if err := e.Building(ctx, number); err != nil {
			return nil, err
		}
	}
	e.Built.Add(1)
	e.Held.Add(1)
	return &epochData{uint32(number), &e.Held}, nil
}

// NewDataset implements [epoch.Source].
func (e *Epochs) NewDataset(cache epoch.Data) (epoch.Dataset, error) {
	if e.MapErr != nil {
		return nil, e.MapErr
	}
	e.Datasets.Add(1)
	return &datasetData{epochData: epochData{numberOf(cache), &e.Datasets}, source: e}, nil
}

func (d *epochData) Free() { d.held.Add(-1) }

func (d *datasetData) Fill(ctx context.Context) error {
	for d.filled.Load() < FillSteps {
		if err := d.source.Filling(ctx, uint64(d.number)); err != nil {
			return err
		}
		d.filled.Add(1)
	}
	return nil
}
