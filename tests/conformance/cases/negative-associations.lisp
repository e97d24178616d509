;; run 0.5
;; The order of the warnings about negative Sji, across slots and buffers.
(clear-all)

(define-model negative-associations
(sgp :esc t :mas 0.5 :ga 1 :lf 0.05)
(chunk-type fact who where what)
(chunk-type quiz who where step)
(define-chunks ann park hat)
(define-chunks (question who ann where park step 0))
(add-dm (f1 who ann where park what hat) (f2 who ann what hat) (f3 where park))
(set-buffer-chunk 'imaginal '(what hat))
(goal-focus question)
(p ask =goal> step 0 ==> =goal> step 1 +retrieval> who ann)
(p ask-anew =goal> step 1 =retrieval> ==> +goal> who ann where park step 2 +retrieval> where park)
)
