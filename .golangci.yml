version: "2"

run:
  timeout: 15m
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofumpt, goimports]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, gosec, nilerr, noctx, nolintlint]

  exclusions:
    presets: [std-error-handling]
    rules:
      # Proof code needs seeded randomness (G404) and starts the programs it tests (G204, G702).
      - path: (_test\.go$|^(apptest|bench|drill|e2e|sandbox)/)
        linters: [gosec]
        text: ^G(404|204|702)
      # The peer stands for the usual design, and is measured as such.
      - path: ^bench/peers/textbook/
        linters: [forbidigo, noctx]
      # A test's credentials are invented (G101, G117), and its files and addresses are its own.
      - path: _test\.go$
        linters: [gosec]
        text: ^G(101|117|301|302|304|306|704)

  settings:
    exhaustive:
      check: [switch, map]
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - {pattern: 'decimal\.NewFromFloat', msg: money is never a float}
        - {pattern: '\.AutoMigrate$', msg: write a migration}
    gosec:
      excludes: [G703] # repeats G304 for every path that an operator may choose
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # The layers of docs/architecture.md, lowest first. Each rule refuses the
      # whole module except the layers it lists. Tests may import anything, and so
      # may apptest, e2e, drill and bench, which no layer may import.
      rules:
        clock:
          list-mode: lax
          files: ["${config-path}/clock/**", "!$test"]
          deny: &module [{pkg: github.com/payonce/payonce/, desc: a package imports only the layers before its own}]
        client:
          list-mode: lax
          files: ["${config-path}/client/**", "!$test"]
          deny: *module
          allow: [&client github.com/payonce/payonce/client]
        sandbox:
          list-mode: lax
          files: ["${config-path}/sandbox/**", "!$test"]
          deny: *module
          allow: [&clock github.com/payonce/payonce/clock, &sandbox github.com/payonce/payonce/sandbox]
        models:
          list-mode: lax
          files: ["${config-path}/models/**", "!$test"]
          deny: *module
          allow: [&models github.com/payonce/payonce/models]
        config:
          list-mode: lax
          files: ["${config-path}/config/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, &config github.com/payonce/payonce/config]
        telemetry:
          list-mode: lax
          files: ["${config-path}/telemetry/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, &telemetry github.com/payonce/payonce/telemetry]
        gateways:
          list-mode: lax
          files: ["${config-path}/gateways/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, &gateways github.com/payonce/payonce/gateways]
        migrations:
          list-mode: lax
          files: ["${config-path}/migrations/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, &migrations github.com/payonce/payonce/migrations]
        store:
          list-mode: lax
          files: ["${config-path}/store/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, &store github.com/payonce/payonce/store]
        auth:
          list-mode: lax
          files: ["${config-path}/auth/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, &auth github.com/payonce/payonce/auth]
        payments:
          list-mode: lax
          files: ["${config-path}/payments/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, &payments github.com/payonce/payonce/payments]
        finance:
          list-mode: lax
          files: ["${config-path}/finance/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, *payments, &finance github.com/payonce/payonce/finance]
        webhooks:
          list-mode: lax
          files: ["${config-path}/webhooks/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, *payments, *finance, &webhooks github.com/payonce/payonce/webhooks]
        reconciler:
          list-mode: lax
          files: ["${config-path}/reconciler/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, *payments, *finance, *webhooks, &reconciler github.com/payonce/payonce/reconciler]
        handlers:
          list-mode: lax
          files: ["${config-path}/handlers/**", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, *payments, *finance, *webhooks, *reconciler, &handlers github.com/payonce/payonce/handlers]
        cli:
          list-mode: lax
          files: ["${config-path}/cli/**", "${config-path}/main.go", "!$test"]
          deny: *module
          allow: [*clock, *client, *sandbox, *models, *config, *telemetry, *gateways, *migrations, *store, *auth, *payments, *finance, *webhooks, *reconciler, *handlers, &cli github.com/payonce/payonce/cli]
        embedded:
          list-mode: lax
          files: ["${config-path}/store/embedded/**", "!$test"]
          deny: *module
        sub-packages-do-not-import-their-parents:
          files: ["${config-path}/finance/statement/**", "${config-path}/handlers/console/**", "${config-path}/cli/demo/**", "!$test"]
          deny: [{pkg: github.com/payonce/payonce/cli$}, {pkg: github.com/payonce/payonce/handlers$}]
        statement-readers-are-below-finance:
          files: ["${config-path}/finance/statement/**", "!$test"]
          deny: [{pkg: github.com/payonce/payonce/finance$}]
        drivers-share-no-mistake-with-the-sandbox:
          files: ["${config-path}/gateways/**", "!${config-path}/gateways/gatewaytest/**", "!$test"]
          deny: [{pkg: github.com/payonce/payonce/sandbox}]
        sql-stays-in-the-store:
          files: [$all, "!**/store/**", "!**/migrations/**", "!**/apptest/**", "!**/e2e/**", "!**/bench/**", "!**/drill/**", "!$test"]
          deny: [{pkg: gorm.io/}, {pkg: github.com/jackc/pgx}]
        stripe-at-the-edge:
          files: [$all, "!**/gateways/stripe/**", "!**/bench/**", "!$test"]
          deny: [{pkg: github.com/stripe/stripe-go}]
        echo-at-the-edge:
          files: [$all, "!**/handlers/**", "!**/webhooks/**", "!**/cli/**", "!**/sandbox/**", "!**/bench/**", "!$test"]
          deny: [{pkg: github.com/labstack/echo}]
