package backup

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"landbot/internal/store"
)

// archive is one whose members all match its manifest.
type archive struct {
	Manifest
	members *zip.Reader
}

// openSealed checks every byte of a finished archive.
func openSealed(file *os.File) (*archive, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	sealed, err := readSeal(file, info.Size())
	if err != nil {
		return nil, err
	}
	if sealed == unsealed {
		return nil, errors.New("it is incomplete: the backup that wrote it did not finish")
	}
	sum, err := digest(io.NewSectionReader(file, 0, info.Size()-int64(len(sealed))))
	if err != nil {
		return nil, err
	}
	if sum != sealed {
		return nil, errors.New("it is damaged: its checksum does not match")
	}
	return readArchive(file, info.Size())
}

func readSeal(file io.ReaderAt, size int64) (string, error) {
	tail := make([]byte, min(size, int64(len(sealPrefix+unsealed))))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return "", err
	}
	sealed, found := strings.CutPrefix(string(tail), sealPrefix)
	if !found {
		return "", errors.New("it is truncated or damaged, or not a landbot backup")
	}
	return sealed, nil
}

func readArchive(file io.ReaderAt, size int64) (*archive, error) {
	members, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	a := &archive{members: members}
	manifest, err := fs.ReadFile(members, manifestName)
	if err == nil {
		err = json.Unmarshal(manifest, &a.Manifest)
	}
	// A later format's manifest may not decode in full, and that is no damage.
	if a.Format > format || a.Schema > store.LatestSchema() {
		return nil, fmt.Errorf("a newer landbot wrote it (format %d, schema %d; this one reads up to %d and %d): upgrade landbot",
			a.Format, a.Schema, format, store.LatestSchema())
	}
	if err == nil {
		err = a.checkMembers()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return a, nil
}

func (a *archive) checkMembers() error {
	var names []string
	for _, table := range a.Tables {
		names = append(names, tableMember(table))
	}
	for _, name := range a.Files {
		if !slices.Contains(keptFiles, name) {
			return fmt.Errorf("%q is no file of landbot's", name)
		}
		names = append(names, fileMember(name))
	}
	for _, name := range names {
		member, err := a.members.Open(name)
		if err != nil {
			return err
		}
		sum, err := digest(member)
		if err := errors.Join(err, member.Close()); err != nil {
			return err
		}
		if sum != a.SHA256[name] {
			return fmt.Errorf("%q does not match its checksum", name)
		}
	}
	return nil
}

func digest(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (a *archive) snapshot() store.Snapshot {
	return store.Snapshot{Schema: a.Schema, Tables: a.Tables, Rows: a.rows}
}

func (a *archive) rows(table store.Table, visit func(store.Row) error) error {
	member, err := a.members.Open(tableMember(table))
	if err != nil {
		return err
	}
	defer func() { _ = member.Close() }()
	lines := json.NewDecoder(member)
	lines.UseNumber() // a float64 cannot hold every id
	for {
		var row store.Row
		if err := lines.Decode(&row); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, value := range row {
			if number, is := value.(json.Number); is {
				if row[i], err = number.Int64(); err != nil {
					row[i], err = number.Float64()
				}
			}
			if err != nil {
				return err
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}
