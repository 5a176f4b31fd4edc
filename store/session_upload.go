package store

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

const uploadPartBytes = 1 << 20

// HoldUpload keeps a file for a session, in place of its last, so that any replica can read it.
func (s *Store) HoldUpload(ctx context.Context, session []byte, file io.Reader) (uuid.UUID, error) {
	if err := s.DropUpload(ctx, session); err != nil {
		return uuid.Nil, err
	}
	parts := &uploadParts{ctx: ctx, store: s, session: session, id: uuid.New()}
	buffer := bufio.NewWriterSize(parts, uploadPartBytes)
	packer, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed) // fails only for an unknown level
	if _, err := io.Copy(packer, file); err != nil {
		return uuid.Nil, err
	}
	return parts.id, errors.Join(packer.Close(), buffer.Flush())
}

// OpenUpload reads a held file, or returns models.ErrNotFound. One that is
// dropped meanwhile fails gzip's check of its length, so it never reads as shorter.
func (s *Store) OpenUpload(ctx context.Context, session []byte, id uuid.UUID) (io.Reader, error) {
	file, err := gzip.NewReader(&uploadParts{ctx: ctx, store: s, session: session, id: id})
	if errors.Is(err, io.EOF) {
		return nil, models.ErrNotFound
	}
	return file, err
}

// DropUpload forgets the file that a session holds.
func (s *Store) DropUpload(ctx context.Context, session []byte) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM console_upload_parts WHERE session_hash = $1`, session)
	return err
}

// uploadParts writes or reads one file's rows in order.
type uploadParts struct {
	ctx      context.Context
	store    *Store
	session  []byte
	id       uuid.UUID
	position int
	unread   []byte
}

func (u *uploadParts) Write(content []byte) (int, error) {
	u.position++
	_, err := u.store.pool.Exec(u.ctx, `INSERT INTO console_upload_parts VALUES ($1, $2, $3, $4)`, u.id, u.position, u.session, content)
	if err != nil {
		return 0, err
	}
	return len(content), nil
}

func (u *uploadParts) Read(into []byte) (int, error) {
	if len(u.unread) == 0 {
		err := u.store.pool.QueryRow(u.ctx, `SELECT content FROM console_upload_parts WHERE upload_id = $1 AND position = $2 AND session_hash = $3`,
			u.id, u.position+1, u.session).Scan(&u.unread)
		if errors.Is(err, pgx.ErrNoRows) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
		u.position++
	}
	n := copy(into, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}
