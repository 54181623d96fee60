package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
)

// StorageLimit is a limit on what NATS stores, in the bytes of one replica.
type StorageLimit struct {
	Limit, Used int64
	// Setting names the limit as an operator knows it.
	Setting string
}

// StorageLimits returns the limits that apply to a stream with so many replicas.
func (b *Bus) StorageLimits(ctx context.Context, replicas int) ([]StorageLimit, error) {
	info, err := Retry(ctx, b.JetStream.AccountInfo)
	if err != nil {
		return nil, err
	}
	// A tier states its limit for one replica, and a whole account for all.
	copies := int64(replicas)
	account := StorageLimit{info.Limits.MaxStore / copies, int64(info.Store) / copies, "the NATS account's max_file"}
	if tier, ok := info.Tiers[fmt.Sprint("R", replicas)]; ok {
		account.Limit, account.Used = tier.Limits.MaxStore, int64(tier.Store)/copies
	}
	var all []StorageLimit
	if account.Limit > 0 {
		all = append(all, account)
	}
	// The first node to answer speaks for all, which hold the same streams. A
	// server without the accounts of accounts.conf does not say.
	_ = gather(ctx, b.Conn, storageSubject, func(answer []byte) bool {
		var node nodeStorage
		if json.Unmarshal(answer, &node) == nil && node.Data.Config.MaxStore > 0 {
			all = append(all, StorageLimit{node.Data.Config.MaxStore, int64(node.Data.Store),
				"NATS's max_file_store (by default, three quarters of the disk space that it found at its start)"})
		}
		return true
	})
	return all, nil
}

// ExplainFull turns the error of a write that JetStream had no room for into a
// refusal, which Retry does not repeat. Any other error is returned as it is.
func ExplainFull(err error) error {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	if ok && HasCode(err, server.JSAccountResourcesExceededErr, server.JSInsufficientResourcesErr, server.JSStorageResourcesExceededErr) {
		return api.Refuse(api.Unavailable, "NATS could not store this (%s); raise its storage limit, or free some disk space and restart it",
			apiErr.Description)
	}
	return err
}
