package skill

// The limits on a skill. Sizes are in bytes.
const (
	MaxSize            = 50 << 20 // all files together
	MaxFiles           = 2000
	MaxSkillFileSize   = 1 << 20
	MaxFrontmatterSize = 64 << 10
	MaxTriggers        = 100
	MaxPathLength      = 512
	MaxDepth           = 32 // names in a path

	// MaxArchiveSize bounds [Bundle.Pack] for any skill within the limits.
	MaxArchiveSize = MaxSize + MaxFiles*maxEntryOverhead + tarTrailer

	maxFileNameLength = 255
	// maxEntries bounds the work spent on folders, links and local files,
	// which no other limit counts.
	maxEntries = 10 * MaxFiles
)

// budget counts one skill's files against the limits.
type budget struct {
	files int
	size  int64
}

// add counts a file, or says which limit it passes. The size of a refused
// file is not counted, so smaller ones may follow it.
func (b *budget) add(path string, size int64) error {
	b.files++
	switch {
	case b.files > MaxFiles:
		return tooManyFiles(path)
	case IsSkillFile(path) && size > MaxSkillFileSize:
		return skillFileTooLarge(path)
	case size > MaxSize-b.size:
		return tooLarge(path)
	}
	b.size += size
	return nil
}

func tooManyFiles(path string) error {
	return fileErrorf(path, "the skill has too many files: the limit is %d; remove some, or split the skill", MaxFiles)
}

func tooLarge(path string) error {
	return fileErrorf(path, "the skill is too large: the limit is %d MiB; keep large files outside it", MaxSize>>20)
}

func skillFileTooLarge(path string) error {
	return fileErrorf(path, "the file is too large: the limit is %d MiB; move reference text into files beside it", MaxSkillFileSize>>20)
}
