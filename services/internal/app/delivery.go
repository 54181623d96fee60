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
	parcels []lifecycle.Parcel
	encoded []*encodedParcel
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
		if b.parcels, withdrawn, err = s.Parcels(by, project, b.parcels); err != nil {
			return
		}
		b.encoded = slices.Grow(b.encoded[:0], len(b.parcels))[:len(b.parcels)]
		c.gate.parcels.encode(s, by, b.parcels, b.encoded)
		to := append(append(b.JSON[:0], `{"etag":`...), mustEncode(s.DeliveryTag(by))...)
		to = appendList(append(to, `,"active":`...), b.encoded, func(p *encodedParcel) []byte { return p.delivered })
		to = appendList(append(to, `,"grants":`...), b.encoded, func(p *encodedParcel) []byte { return p.grant })
		to = append(append(to, `,"withdrawn":`...), mustEncode(withdrawn)...)
		b.JSON = append(to, "}\n"...)
	})
	return err
}

func appendList(to []byte, parcels []*encodedParcel, part func(*encodedParcel) []byte) []byte {
	to = append(to, '[')
	for i, p := range parcels {
		if i > 0 {
			to = append(to, ',')
		}
		to = append(to, part(p)...)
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

type encodedParcel struct{ delivered, grant []byte }

// parcelCache holds the common parcels of one position in the log.
type parcelCache struct {
	mu       sync.Mutex
	position uint64
	encoded  map[skill.Level]map[lifecycle.Parcel]*encodedParcel
}

// encode sets each of all to the parcel in the same place.
func (cache *parcelCache) encode(s *lifecycle.State, by lifecycle.Principal, parcels []lifecycle.Parcel, all []*encodedParcel) {
	encodeOne := func(p lifecycle.Parcel) *encodedParcel {
		delivered, grant := s.Unpack(by, p)
		return &encodedParcel{mustEncode(delivered), mustEncode(grant)}
	}
	for i, p := range parcels {
		if !p.IsCommon() {
			all[i] = encodeOne(p)
		}
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.encoded == nil || cache.position != s.Position() {
		cache.position, cache.encoded = s.Position(), map[skill.Level]map[lifecycle.Parcel]*encodedParcel{}
	}
	if cache.encoded[by.Ceiling] == nil {
		cache.encoded[by.Ceiling] = map[lifecycle.Parcel]*encodedParcel{}
	}
	known := cache.encoded[by.Ceiling]
	for i, p := range parcels {
		if !p.IsCommon() {
			continue
		}
		if all[i] = known[p]; all[i] == nil {
			all[i] = encodeOne(p)
			known[p] = all[i]
		}
	}
}
