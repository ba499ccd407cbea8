# Completion for covey, covey-client and covey-server, which list their own commands and options.
_covey() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  choices=$("$1" --completions "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
  [[ $word == -* ]] || choices=$(grep -v '^-' <<<"$choices")
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _covey covey covey-client covey-server
