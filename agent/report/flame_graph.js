// Draws the tree in #profile: a row for each depth, callers below callees, widths by samples.
// Names come from the target, so they only ever become textContent.
(() => {
    "use strict";
    const ROW_HEIGHT = 20;
    const CHARACTER_WIDTH = 7.5;
    const NARROWEST = 0.001; // of the graph's width; anything thinner appears on zooming in
    const HINT = "Click a frame to zoom in. The application's methods are warm, the JDK's green, labels grey.";

    const [graph, search, reset, matched, detail] =
        ["graph", "search", "reset", "matched", "detail"].map((id) => document.getElementById(id));
    const data = JSON.parse(document.getElementById("profile").textContent);

    // A parent precedes its children, so no pass over the tree needs recursion.
    const nodes = [];
    for (const [name, parentIndex, self] of data.nodes) {
        const parent = nodes[parentIndex];
        const node = { name: data.names[name], parent, self, total: self, children: [] };
        node.depth = parent ? parent.depth + 1 : 0;
        parent?.children.push(node);
        nodes.push(node);
    }
    for (const node of nodes.slice(1).reverse()) node.parent.total += node.total;
    for (const node of nodes) node.children.sort((a, b) => (a.name < b.name ? -1 : 1));
    const root = nodes[0];
    let focus = root;
    let graphWidth = 0;

    const percent = (samples) => (root.total ? (100 * samples) / root.total : 0).toFixed(1) + "%";
    const describe = (node) =>
        `${node.name}: ${node.total} samples, ${percent(node.total)} (${percent(node.self)} in itself)`;

    function colour(node) {
        let hash = 0;
        for (const character of node.name) hash = (hash * 31 + character.codePointAt(0)) % 997;
        if (node === root || node.name.startsWith("[")) return "hsl(220 10% 78%)";
        if (/^(java|javax|jdk|sun|com\.sun)\./.test(node.name)) return `hsl(${85 + (hash % 45)} 45% 68%)`;
        return `hsl(${14 + (hash % 34)} 92% 66%)`;
    }

    // A narrow frame gives up its package first.
    function label(name, pixels) {
        const fits = name.length * CHARACTER_WIDTH < pixels || name.startsWith("[");
        return fits ? name : name.split(".").slice(-2).join(".");
    }

    function frame(node, left, width) {
        const element = document.createElement("div");
        element.className = "frame";
        element.classList.toggle("outside", node.depth < focus.depth);
        element.classList.toggle("match", node.matches);
        element.textContent = label(node.name, width * graphWidth);
        element.title = describe(node);
        Object.assign(element.style, {
            left: 100 * left + "%",
            width: 100 * width + "%",
            bottom: node.depth * ROW_HEIGHT + "px",
            background: colour(node),
        });
        element.onclick = () => zoom(node);
        element.onmouseenter = () => (detail.textContent = element.title);
        return element;
    }

    function draw() {
        const frames = document.createDocumentFragment();
        let deepest = 0;
        graphWidth = graph.clientWidth;
        for (let caller = focus.parent; caller; caller = caller.parent) frames.append(frame(caller, 0, 1));
        for (const pending = [[focus, 0, 1]]; pending.length; ) {
            const [node, left, width] = pending.pop();
            frames.append(frame(node, left, width));
            deepest = Math.max(deepest, node.depth);
            let childLeft = left;
            for (const child of node.children) {
                const childWidth = child.total / focus.total;
                if (childWidth >= NARROWEST) pending.push([child, childLeft, childWidth]);
                childLeft += childWidth;
            }
        }
        graph.style.height = (deepest + 1) * ROW_HEIGHT + "px";
        graph.replaceChildren(frames);
        reset.disabled = focus === root;
    }

    function zoom(node) {
        focus = node;
        draw();
    }

    // A sample counts once, however many of its frames match.
    function find() {
        const wanted = search.value.toLowerCase();
        let samples = 0;
        for (const node of nodes) {
            node.matches = wanted !== "" && node !== root && node.name.toLowerCase().includes(wanted);
            node.withinMatch = node.matches || node.parent?.withinMatch;
            if (node.withinMatch) samples += node.self;
        }
        matched.textContent = wanted ? `${percent(samples)} of the samples match` : "";
        draw();
    }

    onresize = draw;
    search.oninput = find;
    reset.onclick = () => zoom(root);
    graph.onmouseleave = () => (detail.textContent = HINT);
    document.onkeydown = (event) => {
        if (event.key === "/" && event.target !== search) {
            event.preventDefault();
            search.focus();
        } else if (event.key === "Escape") {
            search.value = "";
            focus = root;
            find();
        }
    };
    detail.textContent = HINT;
    find();
    scrollTo(0, document.body.scrollHeight);
})();
