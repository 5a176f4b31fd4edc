package cli

import (
	"errors"
	"fmt"

	"github.com/payonce/payonce/models"
)

type keysCommand struct {
	Create keysCreate `cmd:"" help:"Print a new key. Only its hash is stored."`
	List   keysList   `cmd:"" help:"List the keys."`
	Revoke keysRevoke `cmd:"" help:"Stop a key on every replica within 5 s."`
}

type keysCreate struct {
	Account string `xor:"owner" required:"" placeholder:"NAME" help:"A secret key for this account, which is made if it is new."`
	Finance string `xor:"owner" required:"" placeholder:"NAME" help:"A finance key for this person."`
}

func (c keysCreate) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		create, name := app.Auth.CreateSecretKey, c.Account
		if c.Finance != "" {
			create, name = app.Auth.CreateFinanceKey, c.Finance
		}
		key, err := create(sh.ctx, name)
		if err == nil {
			fmt.Fprintln(sh.out, key)
		}
		return err
	})
}

type keysList struct{}

func (keysList) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		keys, err := app.Store.Keys(sh.ctx)
		if err != nil {
			return err
		}
		table := newTable(sh.out, "ID\tKIND\tNAME\tCREATED\tREVOKED")
		for _, key := range keys {
			kind, name, revoked := "finance", key.FinanceName, "-"
			if key.Account != nil {
				kind, name = "account", &key.Account.Name
			}
			if key.RevokedAt != nil {
				revoked = app.localTime(*key.RevokedAt)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", key.ID, kind, *name, app.localTime(key.CreatedAt), revoked)
		}
		return table.Flush()
	})
}

type keysRevoke struct {
	ID string `arg:"" help:"From keys list; it is also how the key begins."`
}

func (c keysRevoke) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		err := app.Store.RevokeKey(sh.ctx, models.Storable(c.ID))
		if errors.Is(err, models.ErrNotFound) {
			return errors.New("no key has that id; see payonce keys list")
		} else if err == nil {
			fmt.Fprintln(sh.out, "Revoked", c.ID)
		}
		return err
	})
}
