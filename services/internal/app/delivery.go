package app

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// AwaitDelivery waits a while for the caller's delivery to have another ETag.
func (c Caller) AwaitDelivery(ctx context.Context, lastETag string) error {
	if lastETag == "" {
		return nil
	}
	changed := func(s *lifecycle.State) bool { return s.DeliveryTag(c.Principal) != lastETag }
	return c.await(ctx, changed, c.DeliveryTopic())
}

// DeliveryBuffer is the memory that EncodeDelivery uses again and again.
type DeliveryBuffer struct {
	items   []lifecycle.DeliveryItem
	encoded []*encodedItem
	// JSON is an api.Delivery.
	JSON []byte
}

// EncodeDelivery puts in b what the caller's skills folder should hold. One revocation
// has a whole fleet ask at once, so what agents have in common is encoded only once.
func (c Caller) EncodeDelivery(b *DeliveryBuffer, project string) (err error) {
	c.gate.Log.View(func(s *lifecycle.State) {
		var by lifecycle.Principal
		var withdrawn []string
		// The ceiling may have changed during a wait.
		if by, err = s.Principal(c.Credential); err != nil {
			return
		}
		if b.items, withdrawn, err = s.DeliveryItems(by, project, b.items); err != nil {
			return
		}
		b.encoded = slices.Grow(b.encoded[:0], len(b.items))[:len(b.items)]
		c.gate.deliveries.encode(s, by, b.items, b.encoded)
		to := append(append(b.JSON[:0], `{"etag":`...), mustEncode(s.DeliveryTag(by))...)
		to = appendList(append(to, `,"active":`...), b.encoded, func(item *encodedItem) []byte { return item.delivered })
		to = appendList(append(to, `,"grants":`...), b.encoded, func(item *encodedItem) []byte { return item.grant })
		to = append(append(to, `,"withdrawn":`...), mustEncode(withdrawn)...)
		b.JSON = append(to, "}\n"...)
	})
	return err
}

func appendList(to []byte, items []*encodedItem, part func(*encodedItem) []byte) []byte {
	to = append(to, '[')
	for i, item := range items {
		if i > 0 {
			to = append(to, ',')
		}
		to = append(to, part(item)...)
	}
	return append(to, ']')
}

// mustEncode is for the parts of a delivery, which hold only text, levels and booleans.
func mustEncode[T string | []string | api.Delivered | api.Grant](value T) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

type encodedItem struct{ delivered, grant []byte }

// deliveryCache holds the common items of one position in the log.
type deliveryCache struct {
	mu       sync.Mutex
	position uint64
	encoded  map[skill.Level]map[lifecycle.DeliveryItem]*encodedItem
}

// encode sets each of all to the item in the same place.
func (cache *deliveryCache) encode(s *lifecycle.State, by lifecycle.Principal, items []lifecycle.DeliveryItem, all []*encodedItem) {
	encodeOne := func(item lifecycle.DeliveryItem) *encodedItem {
		delivered, grant := s.DescribeItem(by, item)
		return &encodedItem{mustEncode(delivered), mustEncode(grant)}
	}
	for i, item := range items {
		if !item.IsCommon() {
			all[i] = encodeOne(item)
		}
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.encoded == nil || cache.position != s.Position() {
		cache.position, cache.encoded = s.Position(), map[skill.Level]map[lifecycle.DeliveryItem]*encodedItem{}
	}
	if cache.encoded[by.Ceiling] == nil {
		cache.encoded[by.Ceiling] = map[lifecycle.DeliveryItem]*encodedItem{}
	}
	known := cache.encoded[by.Ceiling]
	for i, item := range items {
		if !item.IsCommon() {
			continue
		}
		if all[i] = known[item]; all[i] == nil {
			all[i] = encodeOne(item)
			known[item] = all[i]
		}
	}
}
