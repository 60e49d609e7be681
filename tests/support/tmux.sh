# shellcheck shell=bash
# Drives a full-screen program in a tmux server of the test's own. The server lives no longer than the test.
#
#   screen_start DIRECTORY 120 40 cjtop "$pid"     DIRECTORY is for the server's socket
#   screen_keys Down Enter                         as tmux names them
#   screen_await 'Spinner\.spin'                   an extended regular expression, for one line

screen_patience=${SCREEN_PATIENCE:-60}

screen_tmux() {
    LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$screen_directory/tmux.socket" "$@"
}

# screen_start DIRECTORY COLUMNS ROWS COMMAND...: replaces any earlier screen. When the command ends, the screen
# shows "exit status N" and whether the terminal's modes are as they were: "terminal restored".
screen_start() {
    screen_directory=$1
    if ! screen_tmux has-session -t =keeper 2>/dev/null; then
        screen_tmux new-session -d -s keeper "tail --pid=$$ -s 0.2 -f /dev/null; kill \$PPID"
        screen_tmux set-option -g status off \; set-option -s escape-time 0
    fi
    screen_tmux kill-session -t =screen 2>/dev/null || true
    # shellcheck disable=SC2016 # the inner shell expands these
    screen_tmux new-session -d -s screen -x "$2" -y "$3" -c "$PWD" bash -c '
        trap : INT
        modes=$(stty -g)
        (echo "$BASHPID" >"$0/screen.pid" && exec "$@")
        echo "exit status $?"
        [[ $(stty -g) == "$modes" ]] && echo "terminal restored"
        read -r' "$screen_directory" "${@:4}"
}

# The process id of the command, once it has drawn something.
screen_pid() {
    cat "$screen_directory/screen.pid"
}

screen_text() {
    screen_tmux capture-pane -p -t screen
}

screen_keys() {
    screen_tmux send-keys -t screen "$@"
}

screen_type() {
    screen_keys -l -- "$1"
}

screen_resize() {
    screen_tmux resize-window -t screen -x "$1" -y "$2"
}

# screen_mouse BUTTON COLUMN ROW, counted from 1. Button 0 is the left, 64 and 65 are the wheel's up and down.
screen_mouse() {
    local press release
    printf -v press '%x ' $((32 + $1)) $((32 + $2)) $((32 + $3))
    printf -v release '%x ' 35 $((32 + $2)) $((32 + $3))
    # shellcheck disable=SC2086 # one argument for each byte
    if [[ $(screen_tmux display-message -p -t screen '#{mouse_sgr_flag}') == 1 ]]; then
        screen_type $'\e'"[<$1;$2;$3M"
        (($1 >= 64)) || screen_type $'\e'"[<$1;$2;$3m"
    else
        screen_keys -H 1b 5b 4d $press
        (($1 >= 64)) || screen_keys -H 1b 5b 4d $release
    fi
}

# Clicks on the first place that shows this text.
screen_click() {
    local LC_ALL=C.UTF-8 line row=0 before
    screen_until "no '$1' to click on" grep -qF -- "$1"
    while IFS= read -r line; do
        row=$((row + 1))
        [[ $line == *"$1"* ]] || continue
        before=${line%%"$1"*}
        screen_mouse 0 $((${#before} + 1)) "$row"
        return
    done <<<"$screen_seen"
}

# screen_until COMPLAINT COMMAND...: waits until the command accepts the screen's text on its input, and leaves
# that text in $screen_seen. Otherwise shows the screen and ends the test.
screen_until() {
    local deadline=$((SECONDS + screen_patience))
    until screen_seen=$(screen_text) && LC_ALL=C.UTF-8 "${@:2}" <<<"$screen_seen"; do
        if ((SECONDS > deadline)); then
            printf 'FAIL: %s:\n%s\n' "$1" "$screen_seen" >&2
            exit 1
        fi
        sleep 0.05
    done
}

screen_await() {
    screen_until "the screen never showed /$1/" grep -qE -- "$1"
}

screen_lacks() {
    ! grep -qE -- "$1"
}

screen_await_gone() {
    screen_until "the screen kept showing /$1/" screen_lacks "$1"
}

# screen_await_exit STATUS: the command ends so, and leaves the terminal as it found it.
screen_await_exit() {
    local modes
    screen_await "exit status $1\$"
    screen_await '^terminal restored'
    modes=$(screen_tmux display-message -p -t screen '#{alternate_on} #{mouse_any_flag} #{cursor_flag}')
    if [[ $modes != '0 0 1' ]]; then
        echo "FAIL: alternate screen, mouse and cursor were left as $modes" >&2
        exit 1
    fi
}
