package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// uploadPack is a connection to a server's git-upload-pack.
type uploadPack interface {
	io.Closer
	AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error)
	UploadPack(context.Context, *packp.UploadPackRequest) (*packp.UploadPackResponse, error)
}

// remote is a session with a server.
type remote struct {
	uploadPack
	ctx     context.Context
	meter   *meter
	offered *capability.List
	spool   spool
}

func (r *remote) refs() (refs, error) {
	r.meter.allow(maxRefsSize, "its list of refs")
	advertised, err := r.AdvertisedReferencesContext(r.ctx)
	if err != nil {
		return nil, cmp.Or(r.meter.err, explainRefs(err))
	}
	r.offered = advertised.Capabilities
	all := refs{}
	if head := advertised.Head; head != nil {
		all["HEAD"] = target{*head, *head}
	}
	for name, object := range advertised.References {
		all[name] = target{cmp.Or(advertised.Peeled[name], object), object}
	}
	return all, nil
}

func (r *remote) fetch(want plumbing.Hash) (objects, error) {
	request := packp.NewUploadPackRequest()
	request.Wants = []plumbing.Hash{want}
	for _, c := range []capability.Capability{capability.Shallow, capability.OFSDelta, capability.Sideband64k, capability.NoProgress} {
		if r.offered.Supports(c) {
			_ = request.Capabilities.Set(c) // None of these takes a value.
		}
	}
	if request.Capabilities.Supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(1)
	}
	r.meter.allow(maxPackSize, "its download")
	if err := r.download(request); err != nil {
		return nil, cmp.Or(r.meter.err, fmt.Errorf("the download failed: %w", err))
	}
	return readPack(r.ctx, r.spool.open)
}

func (r *remote) download(request *packp.UploadPackRequest) error {
	response, err := r.UploadPack(r.ctx, request)
	if err != nil {
		return err
	}
	defer response.Close()
	if request.Capabilities.Supports(capability.Sideband64k) {
		return r.spool.fill(sideband.NewDemuxer(sideband.Sideband64k, response))
	}
	return r.spool.fill(response)
}

func (r *remote) Close() error {
	r.spool.close()
	return r.uploadPack.Close()
}

// meter bounds the bytes that one step of a session receives. It keeps its error,
// which go-git's decoders do not pass on.
type meter struct {
	what        string
	limit, used int64
	err         error
}

func (m *meter) allow(limit int64, what string) { *m = meter{what: what, limit: limit} }

type meteredReader struct {
	io.ReadCloser
	*meter
}

func (r meteredReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.used += int64(n); r.used > r.limit {
		r.err = overLimit("%s is over %d MiB", r.what, r.limit>>20)
		return 0, r.err
	}
	return n, err
}
