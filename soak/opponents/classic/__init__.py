"""Battles with classic Robocode's robots, in that game's own engine.

robot      a robot's jar
engine     `fight_classic`, in this process's one JVM
jvm        starting that JVM, and talking to it
core       holds that JVM to one core
classes    our brain and the host, compiled once
course     what happened on each turn, and a battle's figures from that
recording  the same as a recording
"""
