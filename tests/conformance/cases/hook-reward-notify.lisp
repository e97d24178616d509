;; run 0.6
;; Two functions hear each reward, and two each firing.
(clear-all)

(defun first-told (name) (model-output "first-told ~s" name))
(defun last-told (name) (model-output "last-told ~s" name))

(define-model hook-reward-notify
(sgp :seed (5 0) :esc t :lf 0.05 :ul t)
(sgp :reward-notify-hook first-told :reward-notify-hook last-told
     :cycle-hook first-told :cycle-hook last-told)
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
(spp found :reward 2)
)
