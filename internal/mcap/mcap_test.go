package mcap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/reckon/reckon/internal/testkit"
)

// encode lays out numbers as they are, strings with their length, and bytes bare.
func encode(values ...any) (out []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			v = append(encode(uint32(len(s))), s...)
		}
		out = testkit.Must(binary.Append(out, binary.LittleEndian, v))
	}
	return out
}

func record(op byte, values ...any) []byte {
	content := encode(values...)
	return encode(op, uint64(len(content)), content)
}

func compress(method string, plain []byte) []byte {
	switch method {
	case "zstd":
		return testkit.Must(zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))).EncodeAll(plain, nil)
	case "lz4":
		var packed bytes.Buffer
		w := lz4.NewWriter(&packed)
		testkit.Must(0, w.Apply(lz4.BlockSizeOption(lz4.Block64Kb)))
		testkit.Must(w.Write(plain))
		testkit.Must(0, w.Close())
		return packed.Bytes()
	}
	return plain
}

func chunk(method string, records ...[]byte) []byte {
	plain := slices.Concat(records...)
	packed := compress(method, plain)
	return record(opChunk, [2]uint64{}, uint64(len(plain)), crc32.ChecksumIEEE(plain), method, uint64(len(packed)), packed)
}

func message(data string) []byte {
	return record(opMessage, uint16(7), uint32(0), [2]uint64{5, 5}, []byte(data))
}

var definitions = slices.Concat(
	record(opSchema, uint16(1), "std_msgs/msg/Bool", "ros2msg", "bool data", "a field of a later version"),
	record(opChannel, uint16(7), uint16(1), "/bump", "cdr", uint32(0)),
)

func file(records ...[]byte) []byte {
	return slices.Concat([]byte(Magic), record(1, "ros2", "test"), slices.Concat(records...), record(opFooter, [20]byte{}), []byte(Magic))
}

func all(*Channel) bool { return true }

func contents(file []byte) (got string, err error) {
	err = Read(bytes.NewReader(file), all, func(m *Message) bool {
		got += string(m.Data)
		return true
	})
	return got, err
}

func sample(method string) []byte {
	return file(chunk(method, definitions, message("a"), message("b")), record(0x80, "private"), message("c"),
		chunk(method), chunk(method, message(string(compress("zstd", []byte("d"))))), definitions)
}

func TestEveryCompressionAndEveryCut(t *testing.T) {
	for _, method := range []string{"", "zstd", "lz4"} {
		whole := sample(method)
		for _, f := range [][]byte{whole, compress("zstd", whole)} {
			if got, err := contents(f); got != "abcd" || err != nil {
				t.Errorf("%q: %q, %v", method, got, err)
			}
		}
		last := ""
		for n := range len(whole) - len(Magic) - 20 {
			got, err := contents(whole[:n])
			if !errors.Is(err, ErrCut) || !strings.HasPrefix("abcd", got) || len(got) < len(last) {
				t.Fatalf("%q, cut at %d: %q after %q, %v", method, n, got, last, err)
			}
			last = got
		}
		if last != "abcd" {
			t.Errorf("%q, with no footer: %q", method, last)
		}
	}
}

func TestDamageIsToldFromACut(t *testing.T) {
	huge := encode(byte(opMessage), uint64(1<<35), uint16(7), [20]byte{})
	for want, f := range map[string][]byte{
		"not an MCAP file":      []byte("hello"),
		"checksum is wrong":     bytes.Replace(sample(""), []byte("bool"), []byte("BOOL"), 1),
		"only zstd and lz4":     file(chunk("brotli")),
		"byte 33: it is damage": file(message("no channel")),
		"it is damaged":         file(chunk("", definitions, message("abc")[:20])),
		"the limit is 32":       file(definitions, huge),
		"the limit is 1024":     file(record(opChunk, [3]uint64{0, 0, 1 << 50}, uint32(0), "", uint64(0))),
	} {
		if _, err := contents(f); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMemoryDoesNotGrowWithAChunk(t *testing.T) {
	f := file(chunk("lz4", definitions, bytes.Repeat(message(strings.Repeat("x", 1000)), 30_000)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	count := 0
	err := Read(bytes.NewReader(f), all, func(*Message) bool { count++; return true })
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || count != 30_000 || used > 3<<20 {
		t.Errorf("%d messages took %d bytes: %v", count, used, err)
	}
}

const twoFiles = "rosbag2_bagfile_information:\n  relative_file_paths: [old/b.mcap, a.mcap]"

func TestMetadataAsWindowsSavesIt(t *testing.T) {
	for _, e := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		saved := testkit.Must(e.NewEncoder().Bytes([]byte(strings.ReplaceAll("# a comment\n"+twoFiles, "\n", "\r\n"))))
		if names := listed(bytes.NewReader(saved)); !Detect(metadataName, saved[:64]) || fmt.Sprint(names) != "[b.mcap a.mcap]" {
			t.Errorf("%v gives %v", e, names)
		}
	}
}

// FuzzMetadata holds that no name leads into another folder.
func FuzzMetadata(f *testing.F) {
	f.Add(twoFiles)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range listed(strings.NewReader(text)) {
			if len(name) > 1 && strings.ContainsAny(name, `/\`) {
				t.Fatal(name)
			}
		}
	})
}

func TestFolders(t *testing.T) {
	part := func(data string) string { return string(file(definitions, message(data))) }
	for want, files := range map[string]map[string]string{
		"abc 1": {"run_2.mcap": part("b"), "run_10.mcap": strings.TrimSuffix(part("c"), string(file()[33:])), "run_1.mcap": part("a")},
		"ba 0": {
			"a.mcap": part("a"), "b.mcap": part("b"), "c.mcap": part("c"),
			metadataName: twoFiles,
		},
		"lacks the file b.mcap": {"a.mcap": part("a"), metadataName: twoFiles},
		"several bags":          {"monday.mcap": part("a"), "tuesday.mcap": part("b")},
		"no .mcap file":         {"notes.txt": ""},
		"SQLite, which reckon ": {"run_0.db3": sqliteMagic},
		"a ROS 1 bag":           {"renamed.mcap": ros1Magic + "2.0\n"},
	} {
		dir := t.TempDir()
		for name, content := range files {
			testkit.Must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		bag, err := Open(dir)
		got := fmt.Sprint(err)
		if err == nil {
			got = ""
			testkit.Must(bag.Survey(t.Context(), all, func(m *Message) error { got += string(m.Data); return nil }))
			got += fmt.Sprint(" ", len(bag.Cut))
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, method := range []string{"", "zstd", "lz4"} {
		f.Add(sample(method))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		_ = Read(bytes.NewReader(file), all, func(m *Message) bool {
			if m.Channel == nil || len(m.Data) > MaxRecord {
				t.Fatal(m.Channel, len(m.Data))
			}
			return true
		})
	})
}
