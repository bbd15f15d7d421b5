package rosmap_test

import (
	"fmt"
	"io"
	"log"
	"strings"
	"testing/fstest"

	"github.com/reckon/reckon/format/rosmap"
	"github.com/reckon/reckon/world/room"
)

func ExampleRead() {
	const hall = `
image: hall.pgm
resolution: 0.05
origin: [-1, 2, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196`

	// For files on the disk, call os.Open instead.
	files := fstest.MapFS{"hall.pgm": {Data: []byte("P2 3 1 255  0 254 205")}}
	open := func(path string) (io.ReadCloser, error) { return files.Open(path) }

	m, err := rosmap.Read("hall.yaml", strings.NewReader(hall), open)
	if err != nil {
		log.Fatal(err)
	}
	for column, cell := range m.Cells {
		fmt.Println("column", column, "is free:", cell == room.Free)
	}
	// Output:
	// column 0 is free: false
	// column 1 is free: true
	// column 2 is free: false
}
