package autosave

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock claims a learned file, which need not exist, against other processes that would
// write it. The lock is on a file beside it, since saving replaces the learned file.
// unlock removes that file. One that a killed process has left behind holds no lock.
func Lock(path string) (unlock func(), err error) {
	name := path + ".lock"
	if target, err := filepath.EvalSymlinks(path); err == nil {
		name = target + ".lock"
	}
	for {
		// NFS grants an exclusive lock only on a file that is open for writing.
		lock := flock.New(name, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("cannot lock %s: %w", path, err)
		}
		if !locked {
			return nil, fmt.Errorf("another reckon is learning into %s; stop that one, or choose another file with -o", path)
		}
		if stillAt(lock, name) {
			return func() { release(lock, name) }, nil
		}
		_ = lock.Unlock() // its last holder has just removed it
	}
}

// CheckUnlocked returns the error that Lock would.
func CheckUnlocked(path string) error {
	unlock, err := Lock(path)
	if err == nil {
		unlock()
	}
	return err
}

func stillAt(lock *flock.Flock, name string) bool {
	held, errHeld := lock.Stat()
	named, errNamed := os.Stat(name)
	return errHeld != nil || errNamed == nil && os.SameFile(held, named)
}

// release removes the lock's file while it still holds it, so that no one else can. Windows
// refuses that, but it also refuses to remove a file that another process has opened since.
func release(lock *flock.Flock, name string) {
	if info, err := os.Stat(name); err == nil && info.Size() > 0 {
		_ = lock.Unlock() // the file is the user's own
		return
	}
	err := os.Remove(name)
	_ = lock.Unlock() // ending the process does as much
	if err != nil {
		_ = os.Remove(name)
	}
}
