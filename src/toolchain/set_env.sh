# Projects' scripts source this, as $ASCEND_HOME_PATH/set_env.sh or bin/setenv.bash.
eval "$("$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../../../bin/tilepod" env ${TILEPOD_PTO_HEADERS:+--pto-headers "$TILEPOD_PTO_HEADERS"})"
