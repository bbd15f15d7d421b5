package wire

import "errors"

// migrate brings a file that was read in some format up to the newest.
func (f *File) migrate(version int) error {
	if version > 2 {
		return nil
	}
	for i := range f.Parameters.HMMs {
		if err := f.Parameters.HMMs[i].unpad(); err != nil {
			return err
		}
	}
	return nil
}

// unpad drops the zeros with which format 2 padded each row of counts.
func (h *HMM) unpad() error {
	const alignment = 8
	errUnfit := errors.New("the cloned HMM is not valid")
	padded, counts := h.Counts, h.Counts[:0]
	for _, l := range h.Links {
		if min(l.From, l.To) < 0 || int(max(l.From, l.To)) >= len(h.Clones) {
			return errUnfit
		}
		columns := int(h.Clones[l.To])
		width := (columns + alignment - 1) / alignment * alignment
		for range h.Clones[l.From] {
			if columns < 1 || width > len(padded) {
				return errUnfit
			}
			counts = append(counts, padded[:columns]...)
			padded = padded[width:]
		}
	}
	if len(padded) > 0 {
		return errUnfit
	}
	h.Counts = counts
	return nil
}
