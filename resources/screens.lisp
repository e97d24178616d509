;; One episode of the project's task. The model starts it whenever it is reset.
;; Each screen has what to :show, the :ms until the next one, the key that
;; brings the next one (:next-on, with t for any), its correct :key, :rewards
;; for a wrong key and the right one, and what to show instead :if-wrong.
(defvar *task-screens*)
(defvar *task-window*)
(defvar *task-features*)
(defvar *task-left*)
(defvar *task-timer*)
(defvar *task-answered*)
(defvar *task-was-right*)
(defvar *task-owed*)

(defun pay-task-reward (is-right)
  (let ((reward (if is-right (second *task-owed*) (first *task-owed*))))
    (setf *task-owed* nil)
    (when reward (trigger-reward reward))))

(defun show-task-screen ()
  (destructuring-bind (&key show ms key rewards if-wrong &allow-other-keys) (first *task-left*)
    (pay-task-reward nil)
    (cond ((and if-wrong (not *task-was-right*)) (setf show (first if-wrong)))
          (key (setf *task-was-right* nil *task-owed* rewards)))
    (setf *task-answered* nil)
    (clear-exp-window *task-window*)
    (when *task-features* (apply 'delete-visicon-features *task-features*))
    (setf *task-features* nil)
    (dolist (item show)
      (if (stringp (first item))
          (destructuring-bind (text x y color) item
            (add-text-to-exp-window *task-window* text :x x :y y :color color))
          (push (first (add-visicon-features (copy-tree item))) *task-features*)))
    (when *task-timer* (delete-event *task-timer*))
    (setf *task-timer*
          (and ms (rest *task-left*)
               (schedule-event-relative ms 'time-task-screen-out :time-in-ms t
                                        :priority :max :maintenance t :output nil)))))

(defun next-task-screen ()
  (pop *task-left*)
  (show-task-screen))

(defun time-task-screen-out ()
  (setf *task-timer* nil)
  (next-task-screen))

(defun answer-task-screen (model pressed)
  (declare (ignore model))
  (destructuring-bind (&key key next-on &allow-other-keys) (first *task-left*)
    (when (and key (not *task-answered*))
      (setf *task-answered* t *task-was-right* (string-equal pressed key))
      (pay-task-reward *task-was-right*))
    (when (and (rest *task-left*) next-on (or (eq next-on t) (string-equal pressed next-on)))
      (next-task-screen))))

(defun start-task-screens ()
  (unless (check-act-r-command "answer-task-screen")
    (add-act-r-command "answer-task-screen" 'answer-task-screen)
    (monitor-act-r-command "output-key" "answer-task-screen"))
  (setf *task-window* (open-exp-window "Task" :visible nil :x 0 :y 0 :width 1000 :height 800)
        *task-left* *task-screens* *task-timer* nil *task-was-right* nil *task-owed* nil
        *task-features* nil)
  (install-device *task-window*)
  (show-task-screen))
