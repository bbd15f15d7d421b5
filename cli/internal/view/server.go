// Package view serves the page that shows what an agent believes.
//
// The page only draws. Each tab holds one WebSocket, over which it asks for an
// episode and is sent its frames, and all the tab's work ends with that socket.
package view

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// maxTabs is the most pages that are served at once.
const maxTabs = 8

//go:embed page
var page embed.FS

// Loopback reports whether a host, with or without a port, is this machine's own.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && address.IsLoopback()
}

// Serve answers on l until ctx ends.
func (v *Viewer) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler:           v.handler(),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // nothing is lost with a connection
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (v *Viewer) handler() http.Handler {
	files, _ := fs.Sub(page, "page") // it fails only for an invalid path
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /socket", v.serveSocket)
	mux.HandleFunc("GET /picture/{name}", v.servePicture)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Another Host is another site's name pointed at this machine. The port is
		// free, so that a tunnel can change it.
		if origin := r.Header.Get("Origin"); !Loopback(r.Host) || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "reckon view answers only its own page, at a loopback address", http.StatusForbidden)
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

func (v *Viewer) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	reason := "Too many tabs are open on this viewer. Close one, and reload."
	if v.tabs.Add(1) <= maxTabs {
		reason = ""
		serveTab(r.Context(), v, conn)
	}
	v.tabs.Add(-1)
	_ = conn.Close(websocket.StatusGoingAway, reason) // the tab has usually gone first
}
