#!/bin/sh
# Runs Z3 on the goal in $1 for at most $2 steps, without the lemmas that lead it astray. Z3 then knows less.
awk '/^;; / { is_named = $2 ~ /^(Q_Load_|CompatOrderMult|proj_int|separated_|included_trans|valid_string|valid_rw_rd|[a-z_]+_div$|assoc_)/ }
     /^\(/ { is_dropped = is_named && $1 == "(assert" }
     /^;; / || !is_dropped' "$1" | z3 -in -st "rlimit=$2"
