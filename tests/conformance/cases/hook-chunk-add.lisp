;; run 0.6
;; A function hears of chunks as the model loads and as it runs, and sets their base levels.
(clear-all)

(defun added (chunk)
  (model-output "added ~s" chunk)
  (when (zerop (mp-time))
    (no-output (sdp-fct (list chunk :base-level (chunk-slot-value-fct chunk 'size))))))

(define-model hook-chunk-add
(sgp :seed (5 0) :esc t :lf 0.05 :imaginal-delay 0.02)
(sgp :chunk-add-hook added)
(chunk-type task step cue)
(chunk-type fact kind size)
(define-chunks ask wait round flat)
(add-dm (ball kind round size 1) (egg kind flat size 2) (moon kind round size 3))
(goal-focus (step ask cue round))
(p ask-round =goal> step ask cue round ==> =goal> step wait +retrieval> kind round)
(p ask-flat =goal> step ask cue flat ==> =goal> step wait +retrieval> kind flat - size 1)
(p found =goal> step wait =retrieval> kind =kind size =size
 ==> =goal> step ask cue =kind +imaginal> size =size)
(p lost =goal> step wait ?retrieval> buffer failure ==> =goal> step ask)
)
