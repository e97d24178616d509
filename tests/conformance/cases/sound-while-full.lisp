;; run 2
;; sounds that are noticed while aural-location is full
(clear-all)
(define-model m
(sgp :seed (1 0)) (new-tone-sound 440 .1 0) (new-tone-sound 880 .3 .2) (new-digit-sound 3 .3)
(new-word-sound "word" .7)
(p wait ?goal> buffer empty =aural-location> ==> =aural-location> +goal> name 1))
