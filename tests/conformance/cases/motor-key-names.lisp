;; run 10
;; Keys by name, keys far from the home row, and the keypad before and after moving to it.
(clear-all)
(define-model motor-key-names
  (install-device '("motor" "keyboard"))

  (chunk-type task step)
  (goal-focus (step 1))

  (p comma
    =goal> step 1
  ==>
    =goal> step 2
    +manual> cmd press-key key comma)

  (p semicolon
    =goal> step 2
  ==>
    =goal> step 3
    +manual> cmd press-key key semicolon)

  (p newline
    =goal> step 3
  ==>
    =goal> step 4
    +manual> cmd press-key key newline)

  (p far-corner
    =goal> step 4
  ==>
    =goal> step 5
    +manual> cmd press-key key right-control)

  (p unknown
    =goal> step 5
  ==>
    =goal> step 6
    +manual> cmd press-key key escape)

  (p enter-from-home
    =goal> step 6
  ==>
    =goal> step 7
    +manual> cmd press-key key enter)

  (p reach
    =goal> step 7
  ==>
    =goal> step 8
    +manual> cmd hand-to-keypad)

  (p enter
    =goal> step 8
  ==>
    =goal> step 9
    +manual> cmd press-key key enter)

  (p nine
    =goal> step 9
  ==>
    =goal> step 10
    +manual> cmd press-key key "keypad-9"))
