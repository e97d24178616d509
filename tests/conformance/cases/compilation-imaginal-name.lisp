;; run 2
;; Both parents match the imaginal buffer, with a request between them.
;; In the new rule, =imaginal means the earlier chunk.
(clear-all)

(define-model earlier-note
(sgp :esc t :epl t :v t)
(chunk-type task state held)
(chunk-type note word)
(define-chunks one two three four)
(set-buffer-chunk 'imaginal '(word two))
(goal-focus (isa task state one))
(p make =goal> state one =imaginal> word =old ?imaginal> state free
   ==> =goal> state two +imaginal> word one)
(p keep =goal> state two =imaginal> word =new ?imaginal> state free
   ==> =goal> state three held =imaginal =imaginal> word two)
(p go-on =goal> state three ==> =goal> state four)
(p again =goal> state four ==> =goal> state one)
)
