package survey

import (
	"gsh/internal/sys/fsys"
	"gsh/internal/wire/codec"
)

// version is the stored format's. A survey of another is made afresh.
const version byte = 1

// record is a survey as it is stored.
type record struct {
	key string
	// walked is when the whole tree was last walked.
	walked int64
	// partial is set when some items were not kept, and cut when some were not even seen.
	partial, cut bool
	items        []item
}

// Fields implements codec.Message.
func (r *record) Fields(c *codec.Codec) {
	c.Strings(&r.key)
	codec.Integer(c, &r.walked)
	c.Bools(&r.partial, &r.cut)
	codec.List(c, &r.items, func(c *codec.Codec, it *item) {
		c.Strings(&it.path)
		codec.Integer(c, &it.changed)
		c.Bools(&it.folder)
		codec.Byte(c, &it.rank)
	})
}

func load(cache string) (r record) {
	content, _ := fsys.Read(cache, fsys.SmallFile)
	if len(content) == 0 || content[0] != version || codec.Decode(content[1:], &r) != nil {
		return record{}
	}
	return r
}

func (r *record) save(cache string) {
	_ = fsys.ReplaceQuickly(cache, codec.Append([]byte{version}, r)) // without it the tree is only walked again
}
