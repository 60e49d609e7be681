# Completion of @PROGRAM@ for fish. The program itself lists the candidates.

function __cjvm_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l partial (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~/' "$HOME/" -- $words[1])
    $program --complete $words[2..] "$partial" 2>/dev/null
end

complete -c @PROGRAM@ --no-files --arguments '(__cjvm_complete | string match --invert ":*")'
complete -c @PROGRAM@ --force-files --condition 'contains :files (__cjvm_complete)'
