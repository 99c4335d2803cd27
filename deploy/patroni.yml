# Patroni on one of three data nodes, as /etc/patroni/patroni.yml. docs/operating/failover.md fills in the words in capitals.
scope: fairhall
name: NODE_NAME

restapi:
  listen: NODE_ADDRESS:8008
  connect_address: NODE_ADDRESS:8008
  certfile: /etc/patroni/node.crt
  keyfile: /etc/patroni/node.key
  cafile: /etc/patroni/ca.crt
  # Anyone on the network may read the state. A switchover or any other change needs a node's certificate.
  verify_client: optional

ctl:
  cacert: /etc/patroni/ca.crt
  certfile: /etc/patroni/node.crt
  keyfile: /etc/patroni/node.key

etcd3:
  hosts: DB1_ADDRESS:2379,DB2_ADDRESS:2379,DB3_ADDRESS:2379
  # Patroni keeps to the addresses above, and does not ask etcd for others.
  use_proxies: true
  protocol: https
  cacert: /etc/patroni/ca.crt
  cert: /etc/patroni/node.crt
  key: /etc/patroni/node.key

# This section is read once, when the cluster is made. Afterwards, change it with patronictl edit-config.
bootstrap:
  initdb:
    - encoding: UTF8
    - locale: C
    - data-checksums
  dcs:
    # A dead primary is replaced when its lease of ttl seconds runs out. Patroni allows no less than 20,
    # and needs loop_wait + 2 * retry_timeout to fit within it.
    ttl: 20
    loop_wait: 2
    retry_timeout: 6
    # A commit waits for one standby, and only that standby may be promoted.
    synchronous_mode: true
    # With no standby left, commits wait. Otherwise Patroni would let the primary acknowledge them alone.
    synchronous_mode_strict: true
    # The synchronous standby has every acknowledged commit, however far behind a large write has left it.
    # The default of 1 MB could leave the cluster with no primary.
    maximum_lag_on_failover: 1073741824
    # A failover loses nothing, so a crashed primary is replaced at once instead of being given five minutes.
    primary_start_timeout: 0
    primary_stop_timeout: 15
    postgresql:
      use_pg_rewind: true
      use_slots: true
      parameters:
        # Each Fairhall node needs twice its `connections` setting, plus 20. This fits eight nodes at the
        # default of 10, and leaves 80 for Patroni, backups, audits and people.
        max_connections: 400
        fsync: "on"
        full_page_writes: "on"
        synchronous_commit: "on"
        # Without this, replay would cancel a backup that is reading from a standby.
        hot_standby_feedback: "on"
        # Commits wait for a silent standby until it is given up, which takes a minute by default.
        wal_sender_timeout: 10s
        wal_receiver_timeout: 10s
        # pg_rewind reads the old primary's log back to the last checkpoint that it shares with the new one.
        wal_keep_size: 1GB
        # A standby that stays away must not fill the primary's disk.
        max_slot_wal_keep_size: 16GB
        password_encryption: scram-sha-256

postgresql:
  listen: NODE_ADDRESS:5432
  connect_address: NODE_ADDRESS:5432
  bin_dir: /usr/lib/postgresql/15/bin
  data_dir: /var/lib/patroni/data
  pgpass: /var/lib/patroni/pgpass
  use_unix_socket: true
  use_unix_socket_repl: true
  basebackup:
    checkpoint: fast
  authentication:
    superuser:
      username: postgres
      password: "SUPERUSER_PASSWORD"
    replication:
      username: replicator
      password: "REPLICATION_PASSWORD"
      sslmode: verify-full
      sslrootcert: /etc/patroni/ca.crt
    rewind:
      username: rewinder
      password: "REWIND_PASSWORD"
      sslmode: verify-full
      sslrootcert: /etc/patroni/ca.crt
  parameters:
    unix_socket_directories: /run/patroni
    ssl: "on"
    ssl_cert_file: /etc/patroni/node.crt
    ssl_key_file: /etc/patroni/node.key
  # Nothing connects over the network without TLS and a password, and the superuser does not at all.
  pg_hba:
    - local all postgres scram-sha-256
    - local replication replicator scram-sha-256
    - hostssl replication replicator PRIVATE_NETWORK scram-sha-256
    - hostssl postgres rewinder PRIVATE_NETWORK scram-sha-256
    - hostssl fairhall fairhall_owner,fairhall_server PRIVATE_NETWORK scram-sha-256

# If Patroni hangs on the primary, the watchdog resets the machine before another can be promoted.
# `automatic` carries on where there is no such device. `required` would refuse to lead without one.
watchdog:
  mode: automatic
  device: /dev/watchdog
  safety_margin: 5
