package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// prefix begins the name of a draft.
const prefix = ".reckon-"

// draft is a file that is being written under another name.
type draft struct {
	file   *os.File
	path   string // of the output, as the user gave it
	target string // where that path leads
}

// drafts has the files of all the drafts that exist, for [Abandon].
var drafts = struct {
	sync.Mutex
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

// newDraft makes an empty draft, for no more readers than the output had.
func newDraft(path string) (draft, error) {
	target, err := resolve(path)
	if err != nil {
		return draft{}, err
	}
	mode := fs.FileMode(0o666)
	if earlier, err := os.Stat(target); err == nil {
		mode = earlier.Mode().Perm()
	}
	drafts.Lock()
	defer drafts.Unlock()
	name := filepath.Join(filepath.Dir(target), prefix+rand.Text())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return draft{}, fmt.Errorf("cannot write %s: no file can be made in the folder %s: %w",
			path, filepath.Dir(target), errors.Unwrap(err))
	}
	drafts.files[file] = true
	return draft{file, path, target}, nil
}

// resolve returns where an output's path leads, though no file need be there yet.
func resolve(path string) (string, error) {
	// This finds a loop of links, a name that is too long, and a link that the
	// system forbids us to follow.
	if _, err := os.Stat(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", cannotWrite(path, err)
	}
	const mostLinks = 255
	target := path
	for range mostLinks {
		// Not filepath.Dir, which would cancel a linked folder against the .. after it.
		dir, name := filepath.Split(target)
		folder, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(target))
		}
		target = filepath.Join(folder, name)
		link, err := os.Readlink(target)
		if err != nil {
			return target, nil //nolint:nilerr // it is no link
		}
		target = link
		if !filepath.IsAbs(link) {
			target = folder + string(filepath.Separator) + link
		}
	}
	return "", fmt.Errorf("cannot write %s: its links never end", path)
}

// remove deletes a draft, unless it has been published.
func (d draft) remove() {
	drafts.Lock()
	defer drafts.Unlock()
	discard(d.file)
}

func discard(file *os.File) {
	// If all went well, it is already closed and gone.
	_ = file.Close()
	_ = os.Remove(file.Name())
	delete(drafts.files, file)
}

// publish puts drafts in place of their outputs. [Abandon] cannot come between two.
func publish(written []draft) error {
	drafts.Lock()
	defer drafts.Unlock()
	for _, d := range written {
		if err := os.Rename(d.file.Name(), d.target); err != nil {
			return cannotWrite(d.path, err)
		}
	}
	return nil
}

// Abandon removes all drafts, for a process that is about to end. Every write,
// now or later, then blocks for good.
func Abandon() {
	drafts.Lock()
	for file := range drafts.files {
		discard(file)
	}
}

// Clean removes the drafts that killed processes have left in a folder, in which
// none may be at work.
func Clean(dir string) {
	entries, _ := os.ReadDir(dir) // what stays only takes up room
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
