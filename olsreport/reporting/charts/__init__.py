"""The machinery of charts. What each figure shows is decided elsewhere, by functions that are given a `Chart`.

    render     the only way to draw: `render` makes a Drawing, and `render_png` a picture
    chart      Chart, the house style on matplotlib's Axes, with frame, legend, heatmap and density as its parts
    layout     the margins, once everything is drawn; ticks and labels need them
    recorder   the matplotlib renderer that makes a Drawing, which the writers of SVG, PDF and PNG all read

Nothing is imported here, so that `style` and `drawing` can be used without loading matplotlib.
"""
