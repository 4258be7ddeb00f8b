# For `dureader serve --config`. Paths are relative to this file.
state: /var/lib/dureader
log: true
collections:
  handbook:
    paths: [/srv/documents]
    title: 员工手册
keys:
  # Make each with: python -c "import secrets; print(secrets.token_urlsafe())"
  - {env: STAFF_KEY, collections: [handbook], where: {path: "public/*"}}
  - {env: ADMIN_KEY, collections: [handbook], admin: true}
