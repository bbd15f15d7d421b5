package mcap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reckon/reckon/internal/atomicfile"
)

const (
	metadataName = "metadata.yaml"
	// maxMetadata is how much of that file is read.
	maxMetadata = 8 << 20
)

// filesIn returns the files of a bag's folder. A recorder that was killed leaves no metadata,
// or only its start, and then the files themselves say all that is needed.
func filesIn(folder string) (files []string, err error) {
	var names []string
	metadata, err := atomicfile.Open(filepath.Join(folder, metadataName))
	if err == nil {
		defer metadata.Close()
		names = listed(metadata)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(names) == 0 {
		if names, err = numbered(folder); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		file := filepath.Join(folder, name)
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s lacks the file %s, which its %s lists; if that was renamed, name the file itself",
				folder, name, metadataName)
		}
		files = append(files, file)
	}
	return files, nil
}

// listed returns the names of the files in a bag's metadata, or none if that is not valid.
func listed(metadata io.Reader) (names []string) {
	var content struct {
		Bag struct {
			Paths []string `yaml:"relative_file_paths"`
		} `yaml:"rosbag2_bagfile_information"`
	}
	if yaml.NewDecoder(io.LimitReader(metadata, maxMetadata)).Decode(&content) != nil {
		return nil
	}
	for _, name := range content.Bag.Paths {
		// Old versions put the folder's name first.
		names = append(names, path.Base(strings.ReplaceAll(name, `\`, "/")))
	}
	return names
}

// numbered returns the names of a folder's .mcap files, in the order of their numbers.
func numbered(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if isStorage(entry.Name()) && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s is a folder, but not a bag's: it has no .mcap file", folder)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	partNumber := regexp.MustCompile(`_\d+\.`)
	stem := func(name string) string { return partNumber.ReplaceAllString(name, ".") }
	if i := slices.IndexFunc(names, func(name string) bool { return stem(name) != stem(names[0]) }); i >= 0 {
		return nil, fmt.Errorf("%s holds several bags, such as %s and %s; name one", folder, names[0], names[i])
	}
	return names, nil
}
