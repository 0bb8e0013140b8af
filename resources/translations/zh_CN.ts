<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
<context>
    <name>Age</name>
    <message>
        <source>just now</source>
        <translation>刚刚</translation>
    </message>
    <message>
        <source>{count} min ago</source>
        <translation>{count} 分钟前</translation>
    </message>
    <message>
        <source>{count} h ago</source>
        <translation>{count} 小时前</translation>
    </message>
    <message>
        <source>{count} days ago</source>
        <translation>{count} 天前</translation>
    </message>
</context>
<context>
    <name>AgentPicker</name>
    <message>
        <source>New agent {name}</source>
        <translation>新智能体 {name}</translation>
    </message>
    <message>
        <source>No further new agent</source>
        <translation>不再添加新智能体</translation>
    </message>
    <message>
        <source>No new agent</source>
        <translation>不用新智能体</translation>
    </message>
    <message>
        <source>A new agent for the task</source>
        <translation>此任务的新智能体</translation>
    </message>
</context>
<context>
    <name>Alert</name>
    <message>
        <source>Note</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>Tip</source>
        <translation>提示</translation>
    </message>
    <message>
        <source>Important</source>
        <translation>重要</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>Caution</source>
        <translation>当心</translation>
    </message>
</context>
<context>
    <name>AlertServiceDialog</name>
    <message>
        <source>The address is in Apprise&apos;s form. It is a secret, and is never shown again.</source>
        <translation>地址采用 Apprise 的格式。它属于机密，之后不会再显示。</translation>
    </message>
    <message>
        <source>Add an alert service</source>
        <translation>添加提醒服务</translation>
    </message>
    <message>
        <source>Also send what is asked, which may be code</source>
        <translation>同时发送所问的内容（可能包含代码）</translation>
    </message>
    <message>
        <source>For example:</source>
        <translation>例如：</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
</context>
<context>
    <name>AlertsBar</name>
    <message>
        <source>Alerts…</source>
        <translation>提醒…</translation>
    </message>
</context>
<context>
    <name>AlertsDialog</name>
    <message>
        <source>Alerts from {host}</source>
        <translation>来自 {host} 的提醒</translation>
    </message>
    <message>
        <source>Alerts</source>
        <translation>提醒</translation>
    </message>
    <message>
        <source>The engine tells you when something has waited for 30 seconds, and when a board has finished, also while this window is closed. Each machine has its own services.</source>
        <translation>有事项等待了 30 秒，或看板处理完毕时，引擎会提醒你，窗口关闭时也一样。每台机器有各自的服务。</translation>
    </message>
    <message>
        <source>Add a service…</source>
        <translation>添加服务…</translation>
    </message>
    <message>
        <source>Send a test</source>
        <translation>发送测试</translation>
    </message>
    <message>
        <source>None yet.</source>
        <translation>还没有。</translation>
    </message>
    <message>
        <source>Also sends what is asked</source>
        <translation>同时发送所问的内容</translation>
    </message>
    <message>
        <source>Sends only who waits, and why</source>
        <translation>只发送谁在等待及其原因</translation>
    </message>
    <message>
        <source>Unsent: {count}</source>
        <translation>未发出：{count}</translation>
    </message>
    <message>
        <source>Remove {name}</source>
        <translation>移除 {name}</translation>
    </message>
    <message>
        <source>Sending…</source>
        <translation>正在发送…</translation>
    </message>
    <message>
        <source>Services that took the test: {sent} of {count}</source>
        <translation>{count} 个服务中有 {sent} 个收到了测试</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Its address is forgotten, and it gets no more alerts.</source>
        <translation>它的地址会被删除，之后不再收到提醒。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>AppButtons</name>
    <message>
        <source>Run the app</source>
        <translation>运行应用</translation>
    </message>
    <message>
        <source>Stop the app</source>
        <translation>停止应用</translation>
    </message>
    <message>
        <source>Open {address} in the browser</source>
        <translation>在浏览器中打开 {address}</translation>
    </message>
</context>
<context>
    <name>AppCommands</name>
    <message>
        <source>Stop the app</source>
        <translation>停止应用</translation>
    </message>
    <message>
        <source>Run the app</source>
        <translation>运行应用</translation>
    </message>
    <message>
        <source>Show the app&apos;s output</source>
        <translation>显示应用的输出</translation>
    </message>
    <message>
        <source>The app of {name} has ended.</source>
        <translation>{name} 的应用已结束。</translation>
    </message>
    <message>
        <source>Show output</source>
        <translation>查看输出</translation>
    </message>
</context>
<context>
    <name>Approval</name>
    <message>
        <source>As the CLI is set up</source>
        <translation>沿用 CLI 的设置</translation>
    </message>
    <message>
        <source>Always ask</source>
        <translation>总是询问</translation>
    </message>
    <message>
        <source>Edit without asking</source>
        <translation>编辑文件不询问</translation>
    </message>
    <message>
        <source>Never ask</source>
        <translation>从不询问</translation>
    </message>
    <message>
        <source>It will run any command without asking you, in a sandbox. The network stays open.</source>
        <translation>它会在沙箱中运行任何命令而不询问你。网络不受限制。</translation>
    </message>
    <message>
        <source>It will change files without asking you.</source>
        <translation>它会直接修改文件，不再询问你。</translation>
    </message>
    <message>
        <source>It will run any command and change any file without asking you, also at another agent&apos;s word.</source>
        <translation>它会运行任何命令、修改任何文件而不询问你，即使指令来自其他智能体。</translation>
    </message>
</context>
<context>
    <name>ApprovalControls</name>
    <message>
        <source>Confine it in a sandbox, away from your other files and keys</source>
        <translation>将它限制在沙箱中，隔开你的其他文件和密钥</translation>
    </message>
    <message>
        <source>Work unasked, in a sandbox</source>
        <translation>在沙箱中工作，不询问</translation>
    </message>
</context>
<context>
    <name>AttemptList</name>
    <message>
        <source>Member</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
    <message>
        <source>Lines</source>
        <translation>行数</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>用时</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token</translation>
    </message>
    <message>
        <source>Cost</source>
        <translation>费用</translation>
    </message>
    <message>
        <source>Accept</source>
        <translation>接受</translation>
    </message>
    <message>
        <source>Push</source>
        <translation>推送</translation>
    </message>
    <message>
        <source>Accept the work of {name}</source>
        <translation>接受 {name} 的成果</translation>
    </message>
</context>
<context>
    <name>AttemptRow</name>
    <message>
        <source>Rivals&apos; tests: {count}/{total}</source>
        <translation>对手的测试：{count}/{total}</translation>
    </message>
</context>
<context>
    <name>Attention</name>
    <message>
        <source>Task {id} needs you</source>
        <translation>任务 {id} 需要你处理</translation>
    </message>
    <message>
        <source>{name} needs you</source>
        <translation>{name} 需要你处理</translation>
    </message>
    <message>
        <source>{name} replied</source>
        <translation>{name} 已回复</translation>
    </message>
</context>
<context>
    <name>AvatarButton</name>
    <message>
        <source>Open the terminal of {name}</source>
        <translation>打开 {name} 的终端</translation>
    </message>
    <message>
        <source>Channel</source>
        <translation>频道</translation>
    </message>
</context>
<context>
    <name>Banners</name>
    <message>
        <source>Your team went on while you were away.</source>
        <translation>你离开期间，团队有了新进展。</translation>
    </message>
    <message>
        <source>Since you left…</source>
        <translation>离开期间…</translation>
    </message>
    <message>
        <source>Starting the engine…</source>
        <translation>正在启动引擎…</translation>
    </message>
    <message>
        <source>The connection to the engine was lost. Reconnecting…</source>
        <translation>与引擎的连接已断开，正在重新连接…</translation>
    </message>
    <message>
        <source>The engine was stopped, and its members with it. Your chats are saved.</source>
        <translation>引擎已停止，成员也随之停止。聊天记录已保存。</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Connecting to {host}…</source>
        <translation>正在连接 {host}…</translation>
    </message>
    <message>
        <source>{host} is unreachable. Its members keep working, and the window keeps trying.</source>
        <translation>无法连接到 {host}。那里的成员仍在工作，窗口会继续重试。</translation>
    </message>
    <message>
        <source>Retry now</source>
        <translation>立即重试</translation>
    </message>
    <message>
        <source>The host key of {host} has changed, so ssh did not connect.</source>
        <translation>{host} 的主机密钥已更改，ssh 没有连接。</translation>
    </message>
    <message>
        <source>Details…</source>
        <translation>详情…</translation>
    </message>
    <message>
        <source>Sign in…</source>
        <translation>登录…</translation>
    </message>
    <message>
        <source>{host} needs you to sign in. Its members keep working.</source>
        <translation>{host} 需要你登录。那里的成员仍在工作。</translation>
    </message>
    <message>
        <source>The engine on {host} is not running. Your chats are saved.</source>
        <translation>{host} 上的引擎没有运行。聊天记录已保存。</translation>
    </message>
    <message>
        <source>Install…</source>
        <translation>安装…</translation>
    </message>
    <message>
        <source>Upgrade…</source>
        <translation>升级…</translation>
    </message>
    <message>
        <source>Restart…</source>
        <translation>重启…</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>关闭提示</translation>
    </message>
</context>
<context>
    <name>Board</name>
    <message>
        <source>To do</source>
        <translation>待办</translation>
    </message>
    <message>
        <source>Doing</source>
        <translation>进行中</translation>
    </message>
    <message>
        <source>In review</source>
        <translation>待审查</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>已完成</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>A task that is done stays done.</source>
        <translation>已完成的任务不能再移动。</translation>
    </message>
    <message>
        <source>This task is being merged.</source>
        <translation>此任务正在合并。</translation>
    </message>
    <message>
        <source>This task is under way. Cancel it first.</source>
        <translation>此任务正在进行，请先取消。</translation>
    </message>
    <message>
        <source>Only the tasks in To do have an order.</source>
        <translation>只有待办中的任务可以排序。</translation>
    </message>
    <message>
        <source>A task starts by itself, once it has a member who is free.</source>
        <translation>任务有了空闲的成员后会自动开始。</translation>
    </message>
    <message>
        <source>A task comes to review by itself, once its check has passed.</source>
        <translation>任务通过检查后会自动进入审查。</translation>
    </message>
    <message>
        <source>Only work that has passed its check can be accepted.</source>
        <translation>只能接受已通过检查的成果。</translation>
    </message>
    <message>
        <source>{name} needs you</source>
        <translation>{name} 需要你处理</translation>
    </message>
    <message>
        <source>Waits: do not disturb</source>
        <translation>等待中：免打扰</translation>
    </message>
    <message>
        <source>Fixing, try {number}</source>
        <translation>修复中，第 {number} 次尝试</translation>
    </message>
    <message>
        <source>Needs a look</source>
        <translation>需要查看</translation>
    </message>
    <message>
        <source>Preparing</source>
        <translation>准备中</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>工作中</translation>
    </message>
    <message>
        <source>Checking</source>
        <translation>检查中</translation>
    </message>
    <message>
        <source>Running rivals&apos; tests</source>
        <translation>正在运行对手的测试</translation>
    </message>
    <message>
        <source>Waits for you</source>
        <translation>等待你处理</translation>
    </message>
    <message>
        <source>Ready</source>
        <translation>可接受</translation>
    </message>
    <message>
        <source>Merging</source>
        <translation>合并中</translation>
    </message>
    <message>
        <source>Pushing</source>
        <translation>正在推送</translation>
    </message>
    <message>
        <source>In a pull request</source>
        <translation>已在拉取请求中</translation>
    </message>
    <message>
        <source>Reading the pull request&apos;s news</source>
        <translation>正在读取拉取请求的新动态</translation>
    </message>
    <message>
        <source>Accepted</source>
        <translation>已接受</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Given back</source>
        <translation>已退回</translation>
    </message>
    <message>
        <source>Set aside</source>
        <translation>已搁置</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Tied for place {rank}</source>
        <translation>并列第 {rank} 名</translation>
    </message>
    <message>
        <source>Place {rank}</source>
        <translation>第 {rank} 名</translation>
    </message>
    <message>
        <source>{name} has changed nothing.</source>
        <translation>{name} 没有做任何改动。</translation>
    </message>
    <message>
        <source>A tie: {names}. Choose one.</source>
        <translation>并列：{names}。请选择一个。</translation>
    </message>
    <message>
        <source>Conflicts with #{id}</source>
        <translation>与 #{id} 冲突</translation>
    </message>
    <message>
        <source>Conflicts with {branch}</source>
        <translation>与 {branch} 冲突</translation>
    </message>
    <message>
        <source>Waits for {tasks}</source>
        <translation>等待 {tasks}</translation>
    </message>
    <message>
        <source>Queued</source>
        <translation>排队中</translation>
    </message>
    <message>
        <source>No member yet</source>
        <translation>暂无成员</translation>
    </message>
    <message>
        <source>Done by {name}</source>
        <translation>由 {name} 完成</translation>
    </message>
    <message>
        <source>{count}/{total} passed</source>
        <translation>{count}/{total} 通过</translation>
    </message>
    <message>
        <source>Out of date</source>
        <translation>已过时</translation>
    </message>
    <message>
        <source>No changes</source>
        <translation>没有改动</translation>
    </message>
    <message>
        <source>Not checked</source>
        <translation>未检查</translation>
    </message>
    <message>
        <source>Tests changed</source>
        <translation>测试被修改</translation>
    </message>
    <message>
        <source>Flaky</source>
        <translation>不稳定</translation>
    </message>
    <message>
        <source>Passed</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>Not passed</source>
        <translation>未通过</translation>
    </message>
    <message>
        <source>New agent like {name}</source>
        <translation>仿照 {name} 的新智能体</translation>
    </message>
    <message>
        <source>New {cli} agent</source>
        <translation>新的 {cli} 智能体</translation>
    </message>
</context>
<context>
    <name>BoardArea</name>
    <message>
        <source>Show or hide the task board</source>
        <translation>显示或隐藏任务看板</translation>
    </message>
    <message>
        <source>New task…</source>
        <translation>新建任务…</translation>
    </message>
    <message>
        <source>New task from an issue…</source>
        <translation>从议题新建任务…</translation>
    </message>
    <message>
        <source>Continue all held tasks</source>
        <translation>继续所有暂停的任务</translation>
    </message>
    <message>
        <source>Open the task</source>
        <translation>打开任务</translation>
    </message>
    <message>
        <source>Go to the task&apos;s conversation</source>
        <translation>前往任务的对话</translation>
    </message>
    <message>
        <source>Open the task&apos;s folder in the editor</source>
        <translation>在编辑器中打开任务的文件夹</translation>
    </message>
    <message>
        <source>Copy the path of the task&apos;s folder</source>
        <translation>复制任务文件夹的路径</translation>
    </message>
    <message>
        <source>Edit the task…</source>
        <translation>编辑任务…</translation>
    </message>
    <message>
        <source>Budget of the task…</source>
        <translation>任务预算…</translation>
    </message>
    <message>
        <source>Accept the task</source>
        <translation>接受任务</translation>
    </message>
    <message>
        <source>Edit the commit message and accept the task…</source>
        <translation>编辑提交说明并接受任务…</translation>
    </message>
    <message>
        <source>Ask for a change to the task&apos;s work…</source>
        <translation>要求修改任务的成果…</translation>
    </message>
    <message>
        <source>Take the member&apos;s earlier work into the task</source>
        <translation>将成员先前的工作纳入此任务</translation>
    </message>
    <message>
        <source>Open the task&apos;s pull request, or go on with it</source>
        <translation>创建该任务的拉取请求，或继续处理</translation>
    </message>
    <message>
        <source>Read and confirm the task…</source>
        <translation>阅读并确认任务…</translation>
    </message>
    <message>
        <source>Check the task again</source>
        <translation>重新检查任务</translation>
    </message>
    <message>
        <source>Stop the task&apos;s check</source>
        <translation>停止任务的检查</translation>
    </message>
    <message>
        <source>Retry the task</source>
        <translation>重试任务</translation>
    </message>
    <message>
        <source>Move the task up</source>
        <translation>上移任务</translation>
    </message>
    <message>
        <source>Move the task down</source>
        <translation>下移任务</translation>
    </message>
    <message>
        <source>Cancel the task</source>
        <translation>取消任务</translation>
    </message>
    <message>
        <source>Make a task…</source>
        <translation>转为任务…</translation>
    </message>
    <message>
        <source>Task {id} is on the board.</source>
        <translation>任务 {id} 已加入看板。</translation>
    </message>
    <message>
        <source>Show the board</source>
        <translation>显示看板</translation>
    </message>
</context>
<context>
    <name>BoardOverview</name>
    <message>
        <source>New task…</source>
        <translation>新建任务…</translation>
    </message>
    <message>
        <source>Tasks</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Add a task, and press Enter</source>
        <translation>输入任务，按 Enter 添加</translation>
    </message>
    <message>
        <source>Title of a new task</source>
        <translation>新任务的标题</translation>
    </message>
    <message>
        <source>Who gets the new task</source>
        <translation>新任务交给谁</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>For {name}</source>
        <translation>交给 {name}</translation>
    </message>
    <message>
        <source>No member yet</source>
        <translation>暂无成员</translation>
    </message>
    <message>
        <source>{done} of {total} done</source>
        <translation>已完成 {done}/{total}</translation>
    </message>
    <message>
        <source>Held tasks: {count}. They wait until you let them go on.</source>
        <translation>有 {count} 个任务已暂停，等你允许后才会继续。</translation>
    </message>
    <message>
        <source>Continue all</source>
        <translation>全部继续</translation>
    </message>
    <message>
        <source>No tasks yet. A task goes to a member, and is done only when its check has passed and its work is merged.</source>
        <translation>还没有任务。任务会交给一位成员，只有检查通过且改动合并后才算完成。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
</context>
<context>
    <name>BoardPage</name>
    <message>
        <source>This attempt has no conversation, or its member was removed.</source>
        <translation>这次尝试没有对话，或其成员已被移除。</translation>
    </message>
    <message>
        <source>It is checked again, or has gone back to its member.</source>
        <translation>任务正在重新检查，或已交回成员。</translation>
    </message>
    <message>
        <source>Task {id} was not merged. {reason}</source>
        <translation>任务 {id} 未合并。{reason}</translation>
    </message>
    <message>
        <source>Cancel task {id}?</source>
        <translation>取消任务 {id}？</translation>
    </message>
    <message>
        <source>Those who work on it are interrupted. Their work is kept, and Retry takes it up again.</source>
        <translation>正在处理它的成员将被中断。已有的改动会保留，重试即可继续。</translation>
    </message>
    <message>
        <source>Cancel the task</source>
        <translation>取消任务</translation>
    </message>
</context>
<context>
    <name>BranchBar</name>
    <message>
        <source>Show output</source>
        <translation>查看输出</translation>
    </message>
    <message>
        <source>Update</source>
        <translation>更新</translation>
    </message>
    <message>
        <source>No branch</source>
        <translation>不在分支上</translation>
    </message>
    <message>
        <source>Its work is for {branch}.</source>
        <translation>它的成果将合并到 {branch}。</translation>
    </message>
    <message>
        <source>Bring {branch} into this branch</source>
        <translation>把 {branch} 合入此分支</translation>
    </message>
    <message>
        <source>Show…</source>
        <translation>查看…</translation>
    </message>
    <message>
        <source>Merge…</source>
        <translation>合并…</translation>
    </message>
    <message>
        <source>Commit…</source>
        <translation>提交…</translation>
    </message>
    <message>
        <source>Setting up…</source>
        <translation>正在初始化…</translation>
    </message>
    <message>
        <source>Set-up failed</source>
        <translation>初始化失败</translation>
    </message>
    <message>
        <source>In your folder</source>
        <translation>在你的文件夹中</translation>
    </message>
    <message>
        <source>1 file</source>
        <translation>1 个文件</translation>
    </message>
    <message>
        <source>{count} files</source>
        <translation>{count} 个文件</translation>
    </message>
    <message>
        <source>Nothing to merge</source>
        <translation>没有可合并的内容</translation>
    </message>
    <message>
        <source>{count} behind</source>
        <translation>落后 {count} 个提交</translation>
    </message>
</context>
<context>
    <name>BringBackDialog</name>
    <message>
        <source>Bring back</source>
        <translation>恢复</translation>
    </message>
</context>
<context>
    <name>Budget</name>
    <message>
        <source>$5 or 200k tokens</source>
        <translation>$5 或 200k tokens</translation>
    </message>
    <message>
        <source>{spent} spent of a budget of {ceiling}</source>
        <translation>预算 {ceiling}，已用 {spent}</translation>
    </message>
    <message>
        <source>{count} tokens</source>
        <translation>{count} 个 token</translation>
    </message>
</context>
<context>
    <name>BudgetDialog</name>
    <message>
        <source>Budget of task {id}</source>
        <translation>任务 {id} 的预算</translation>
    </message>
    <message>
        <source>Once the task has spent this much, it waits until you allow more.</source>
        <translation>任务用完预算后会暂停，直到你追加额度。</translation>
    </message>
    <message>
        <source>Budget of the workspace</source>
        <translation>工作区预算</translation>
    </message>
    <message>
        <source>It counts from when it was set. Once it is spent, no new turn starts until you allow more.</source>
        <translation>从设置之时起计算。用完后不再开始新的回合，直到你追加额度。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>Dollars or tokens; empty for no budget</source>
        <translation>美元或 token 数；留空表示不设预算</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>There is no budget now.</source>
        <translation>目前没有预算。</translation>
    </message>
</context>
<context>
    <name>BudgetLine</name>
    <message>
        <source>Set a budget…</source>
        <translation>设置预算…</translation>
    </message>
    <message>
        <source>Change the budget…</source>
        <translation>修改预算…</translation>
    </message>
</context>
<context>
    <name>CarryingOn</name>
    <message>
        <source>Edit and resend…</source>
        <translation>编辑并重发…</translation>
    </message>
    <message>
        <source>Fork from here…</source>
        <translation>从这里分叉…</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Bring back</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Continue with…</source>
        <translation>换账号继续…</translation>
    </message>
    <message>
        <source>Change the budget…</source>
        <translation>修改预算…</translation>
    </message>
</context>
<context>
    <name>Changes</name>
    <message>
        <source>1 file,</source>
        <translation>1 个文件，</translation>
    </message>
    <message>
        <source>{count} files,</source>
        <translation>{count} 个文件，</translation>
    </message>
    <message>
        <source>({count} unsure)</source>
        <translation>（{count} 个来源不明）</translation>
    </message>
    <message>
        <source>Undone</source>
        <translation>已撤销</translation>
    </message>
    <message>
        <source>Show the changes: {summary}</source>
        <translation>查看改动：{summary}</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Take back more…</source>
        <translation>撤销更多…</translation>
    </message>
</context>
<context>
    <name>ChangesPane</name>
    <message>
        <source>No file was changed.</source>
        <translation>没有文件被改动。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>The work has not begun.</source>
        <translation>工作尚未开始。</translation>
    </message>
    <message>
        <source>Its work is on the branch {branch}.</source>
        <translation>它的改动在分支 {branch} 上。</translation>
    </message>
    <message>
        <source>There is no record of its changes. They are recorded when work in a worktree is checked.</source>
        <translation>没有它的改动记录。工作树中的改动在检查时才会记录。</translation>
    </message>
</context>
<context>
    <name>Chart</name>
    <message>
        <source>Usage by day. The left and right arrow keys pick a day.</source>
        <translation>每日用量。用左右方向键选择日期。</translation>
    </message>
</context>
<context>
    <name>ChatPane</name>
    <message>
        <source>Quote</source>
        <translation>引用</translation>
    </message>
    <message>
        <source>Forward…</source>
        <translation>转发…</translation>
    </message>
</context>
<context>
    <name>CheckPane</name>
    <message>
        <source>The check has not run on the work as it is now.</source>
        <translation>尚未对当前的成果运行检查。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>The check has not run.</source>
        <translation>检查尚未运行。</translation>
    </message>
    <message>
        <source>This task has no check.</source>
        <translation>此任务没有检查。</translation>
    </message>
    <message>
        <source>The check printed nothing.</source>
        <translation>检查没有任何输出。</translation>
    </message>
</context>
<context>
    <name>Choices</name>
    <message>
        <source>Answer</source>
        <translation>回答</translation>
    </message>
    <message>
        <source>Approve</source>
        <translation>批准</translation>
    </message>
    <message>
        <source>Allow once</source>
        <translation>允许一次</translation>
    </message>
    <message>
        <source>Ask for changes</source>
        <translation>要求修改</translation>
    </message>
    <message>
        <source>Refuse</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Stops asking</source>
        <translation>以后不再询问</translation>
    </message>
    <message>
        <source>Or answer in your own words</source>
        <translation>或者用自己的话回答</translation>
    </message>
    <message>
        <source>What should change?</source>
        <translation>需要怎样修改？</translation>
    </message>
    <message>
        <source>Why refuse? (optional)</source>
        <translation>拒绝的原因（可不填）</translation>
    </message>
</context>
<context>
    <name>CliChoice</name>
    <message>
        <source>Shell</source>
        <translation>Shell</translation>
    </message>
    <message>
        <source>No agent needed</source>
        <translation>无需智能体</translation>
    </message>
    <message>
        <source>Found</source>
        <translation>已安装</translation>
    </message>
    <message>
        <source>Untested</source>
        <translation>未经测试</translation>
    </message>
</context>
<context>
    <name>ClosedChat</name>
    <message>
        <source>The chat with {name}</source>
        <translation>与 {name} 的对话</translation>
    </message>
</context>
<context>
    <name>Commands</name>
    <message>
        <source>Search messages…</source>
        <translation>搜索消息…</translation>
    </message>
    <message>
        <source>Add member…</source>
        <translation>添加成员…</translation>
    </message>
    <message>
        <source>New channel…</source>
        <translation>新建频道…</translation>
    </message>
    <message>
        <source>New shell session</source>
        <translation>新建 Shell 会话</translation>
    </message>
    <message>
        <source>Add a ready team: {title}…</source>
        <translation>添加现成团队：{title}…</translation>
    </message>
    <message>
        <source>Let this member sleep</source>
        <translation>让此成员休眠</translation>
    </message>
    <message>
        <source>Rename the shell session…</source>
        <translation>重命名 Shell 会话…</translation>
    </message>
    <message>
        <source>Run or stop this member&apos;s app</source>
        <translation>运行或停止此成员的应用</translation>
    </message>
    <message>
        <source>Show the output of this member&apos;s app</source>
        <translation>显示此成员应用的输出</translation>
    </message>
    <message>
        <source>Open this member&apos;s app in the browser</source>
        <translation>在浏览器中打开此成员的应用</translation>
    </message>
    <message>
        <source>Open this member&apos;s folder in the editor</source>
        <translation>在编辑器中打开此成员的文件夹</translation>
    </message>
    <message>
        <source>Copy the path of this member&apos;s folder</source>
        <translation>复制此成员文件夹的路径</translation>
    </message>
    <message>
        <source>Show what this member can reach from its sandbox…</source>
        <translation>查看此成员在沙箱中能访问什么…</translation>
    </message>
    <message>
        <source>Edit and resend your last message…</source>
        <translation>编辑并重发你的上一条消息…</translation>
    </message>
    <message>
        <source>Fork from the last reply…</source>
        <translation>从上一条回复分叉…</translation>
    </message>
    <message>
        <source>Show the folded messages…</source>
        <translation>查看已收起的消息…</translation>
    </message>
    <message>
        <source>Bring back the folded messages…</source>
        <translation>恢复已收起的消息…</translation>
    </message>
    <message>
        <source>Continue with another account…</source>
        <translation>换一个账号继续…</translation>
    </message>
    <message>
        <source>Stop the current turn</source>
        <translation>停止当前回合</translation>
    </message>
    <message>
        <source>Send the queued message now</source>
        <translation>立即发送排队中的消息</translation>
    </message>
    <message>
        <source>Stop all turns and queues</source>
        <translation>停止所有回合和队列</translation>
    </message>
    <message>
        <source>Show or hide the terminal</source>
        <translation>显示或隐藏终端</translation>
    </message>
    <message>
        <source>Next conversation</source>
        <translation>下一个对话</translation>
    </message>
    <message>
        <source>Previous conversation</source>
        <translation>上一个对话</translation>
    </message>
    <message>
        <source>Write a message</source>
        <translation>撰写消息</translation>
    </message>
    <message>
        <source>Take back the waiting message</source>
        <translation>撤回待发送的消息</translation>
    </message>
    <message>
        <source>Go to the question</source>
        <translation>转到待回答的问题</translation>
    </message>
    <message>
        <source>Send as the CLI&apos;s own command</source>
        <translation>作为 CLI 自身的命令发送</translation>
    </message>
    <message>
        <source>Conversation menu</source>
        <translation>对话菜单</translation>
    </message>
    <message>
        <source>Export the conversation as Markdown…</source>
        <translation>将对话导出为 Markdown…</translation>
    </message>
    <message>
        <source>Usage…</source>
        <translation>用量…</translation>
    </message>
    <message>
        <source>Budget of the workspace…</source>
        <translation>工作区预算…</translation>
    </message>
    <message>
        <source>Change the model or approvals…</source>
        <translation>更改模型或审批…</translation>
    </message>
    <message>
        <source>Skills…</source>
        <translation>技能…</translation>
    </message>
    <message>
        <source>Schedules…</source>
        <translation>定时消息…</translation>
    </message>
    <message>
        <source>Sandbox and allowed paths…</source>
        <translation>沙箱与允许的路径…</translation>
    </message>
    <message>
        <source>Export the team…</source>
        <translation>导出团队…</translation>
    </message>
    <message>
        <source>Import a team…</source>
        <translation>导入团队…</translation>
    </message>
    <message>
        <source>Open on another machine…</source>
        <translation>在另一台机器上打开…</translation>
    </message>
    <message>
        <source>Next workspace</source>
        <translation>下一个工作区</translation>
    </message>
    <message>
        <source>Previous workspace</source>
        <translation>上一个工作区</translation>
    </message>
    <message>
        <source>Go to workspace {number}</source>
        <translation>转到第 {number} 个工作区</translation>
    </message>
    <message>
        <source>Reconnect</source>
        <translation>重新连接</translation>
    </message>
    <message>
        <source>Take this workspace off the list</source>
        <translation>从列表中移除此工作区</translation>
    </message>
    <message>
        <source>Restart the engine in this version</source>
        <translation>以当前版本重启引擎</translation>
    </message>
    <message>
        <source>All members…</source>
        <translation>全部成员…</translation>
    </message>
    <message>
        <source>Chat with a team of coding agents that run in real terminals.</source>
        <translation>与一组在真实终端中运行的编程智能体聊天。</translation>
    </message>
    <message>
        <source>Uses Qt for Python and pyte under the LGPL 3.</source>
        <translation>依据 LGPL 3 许可使用 Qt for Python 和 pyte。</translation>
    </message>
    <message>
        <source>Go to…</source>
        <translation>快速跳转…</translation>
    </message>
    <message>
        <source>Workspace commands: set-up, check and run…</source>
        <translation>工作区命令：准备、检查和运行…</translation>
    </message>
    <message>
        <source>Needs you…</source>
        <translation>待你处理…</translation>
    </message>
    <message>
        <source>Workspace menu</source>
        <translation>工作区菜单</translation>
    </message>
    <message>
        <source>Open folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Switch workspace…</source>
        <translation>切换工作区…</translation>
    </message>
    <message>
        <source>Since you left…</source>
        <translation>离开期间…</translation>
    </message>
    <message>
        <source>Mark all read</source>
        <translation>全部标为已读</translation>
    </message>
    <message>
        <source>Alerts…</source>
        <translation>提醒…</translation>
    </message>
    <message>
        <source>Pair a phone…</source>
        <translation>配对手机…</translation>
    </message>
    <message>
        <source>Settings…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Provider profiles…</source>
        <translation>服务商配置…</translation>
    </message>
    <message>
        <source>Forges…</source>
        <translation>代码托管平台…</translation>
    </message>
    <message>
        <source>Check the set-up (doctor)…</source>
        <translation>检查环境（doctor）…</translation>
    </message>
    <message>
        <source>Open the log folder</source>
        <translation>打开日志文件夹</translation>
    </message>
    <message>
        <source>About golutra-py</source>
        <translation>关于 golutra-py</translation>
    </message>
    <message>
        <source>Close the window</source>
        <translation>关闭窗口</translation>
    </message>
    <message>
        <source>Quit, keep members running</source>
        <translation>退出，成员继续运行</translation>
    </message>
    <message>
        <source>System theme</source>
        <translation>跟随系统主题</translation>
    </message>
    <message>
        <source>Dark theme</source>
        <translation>深色主题</translation>
    </message>
    <message>
        <source>Light theme</source>
        <translation>浅色主题</translation>
    </message>
    <message>
        <source>Merge, commit or push this member&apos;s work…</source>
        <translation>合并、提交或推送此成员的改动…</translation>
    </message>
    <message>
        <source>Update this member&apos;s worktree</source>
        <translation>更新此成员的工作树</translation>
    </message>
    <message>
        <source>Show the set-up of this member&apos;s worktree…</source>
        <translation>查看此成员工作树的初始化…</translation>
    </message>
    <message>
        <source>Allow the path that the sandbox denied</source>
        <translation>允许被沙箱拒绝的路径</translation>
    </message>
    <message>
        <source>Turn down the path that the sandbox denied</source>
        <translation>不允许被沙箱拒绝的路径</translation>
    </message>
    <message>
        <source>Let checks run without a sandbox</source>
        <translation>允许检查在沙箱之外运行</translation>
    </message>
    <message>
        <source>Run checks only in a sandbox</source>
        <translation>只在沙箱中运行检查</translation>
    </message>
    <message>
        <source>Confine these members in a sandbox</source>
        <translation>将这些成员限制在沙箱中</translation>
    </message>
    <message>
        <source>Leave these members without a sandbox</source>
        <translation>让这些成员继续不用沙箱</translation>
    </message>
    <message>
        <source>Show or hide the sidebar</source>
        <translation>显示或隐藏侧边栏</translation>
    </message>
</context>
<context>
    <name>CommentBox</name>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>What should change?</source>
        <translation>需要怎么改？</translation>
    </message>
    <message>
        <source>Save draft</source>
        <translation>保存草稿</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
</context>
<context>
    <name>Commenting</name>
    <message>
        <source>This comment is too long.</source>
        <translation>这条评论太长了。</translation>
    </message>
    <message>
        <source>Your text comes back when you comment on the same lines.</source>
        <translation>再次评论这几行时，你写的内容会恢复。</translation>
    </message>
</context>
<context>
    <name>Completion</name>
    <message>
        <source>Completions</source>
        <translation>补全建议</translation>
    </message>
    <message>
        <source>Every agent</source>
        <translation>所有智能体</translation>
    </message>
</context>
<context>
    <name>Composer</name>
    <message>
        <source>Run as its own command</source>
        <translation>作为 CLI 命令运行</translation>
    </message>
    <message>
        <source>Enter sends this as words. This types it into the CLI as it is.</source>
        <translation>按 Enter 会作为普通文字发送；点此则原样输入到 CLI。</translation>
    </message>
    <message>
        <source>Send as words</source>
        <translation>作为文字发送</translation>
    </message>
    <message>
        <source>Attach a file</source>
        <translation>添加附件</translation>
    </message>
    <message>
        <source>Send (Enter). Shift+Enter starts a new line.</source>
        <translation>发送（Enter）。Shift+Enter 换行。</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Message {name}</source>
        <translation>发消息给 {name}</translation>
    </message>
    <message>
        <source>Runs {command} in the CLI of {names}</source>
        <translation>在 {names} 的 CLI 中运行 {command}</translation>
    </message>
    <message>
        <source>To {names}</source>
        <translation>接收者：{names}</translation>
    </message>
    <message>
        <source>To nobody. Type @ to pick a member.</source>
        <translation>没有接收者。输入 @ 选择成员。</translation>
    </message>
    <message>
        <source>To nobody. Add a member first.</source>
        <translation>没有接收者。请先添加成员。</translation>
    </message>
    <message>
        <source>{name} (skipped: do not disturb)</source>
        <translation>{name}（免打扰，将跳过）</translation>
    </message>
    <message>
        <source>{name} (becomes this channel&apos;s lead)</source>
        <translation>{name}（将成为本频道的负责人）</translation>
    </message>
    <message>
        <source>{name} (runs it as a command)</source>
        <translation>{name}（作为命令运行）</translation>
    </message>
</context>
<context>
    <name>ConfirmDialog</name>
    <message>
        <source>{names} cannot write to the repository. An agent acts on what it reads, and runs the code.</source>
        <translation>{names} 没有该仓库的写入权限。智能体会按读到的内容行事，并运行其中的代码。</translation>
    </message>
    <message>
        <source>Start task {id}?</source>
        <translation>开始任务 {id}？</translation>
    </message>
    <message>
        <source>What the agent would get</source>
        <translation>智能体将收到的内容</translation>
    </message>
    <message>
        <source>Start the task</source>
        <translation>开始任务</translation>
    </message>
</context>
<context>
    <name>ContinueDialog</name>
    <message>
        <source>{name} goes on there with what the limit cut off, and stays there. It keeps its name, chat and folder.</source>
        <translation>{name} 将在该账号上继续被限额打断的工作，此后也使用该账号。它的名称、对话和文件夹不变。</translation>
    </message>
    <message>
        <source>Continue with another account</source>
        <translation>换一个账号继续</translation>
    </message>
    <message>
        <source>Account</source>
        <translation>账号</translation>
    </message>
    <message>
        <source>There is no other account. Install another CLI, or add a provider profile.</source>
        <translation>没有其他账号。请安装另一个 CLI，或添加服务商配置。</translation>
    </message>
    <message>
        <source>Provider profiles…</source>
        <translation>服务商配置…</translation>
    </message>
    <message>
        <source>Continue</source>
        <translation>继续</translation>
    </message>
</context>
<context>
    <name>ConversationCommands</name>
    <message>
        <source>New channel</source>
        <translation>新建频道</translation>
    </message>
    <message>
        <source>Create</source>
        <translation>创建</translation>
    </message>
    <message>
        <source>Lead</source>
        <translation>负责人</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Unpin</source>
        <translation>取消置顶</translation>
    </message>
    <message>
        <source>Pin</source>
        <translation>置顶</translation>
    </message>
    <message>
        <source>Unmute</source>
        <translation>取消静音</translation>
    </message>
    <message>
        <source>Mute</source>
        <translation>静音</translation>
    </message>
    <message>
        <source>Export as Markdown…</source>
        <translation>导出为 Markdown…</translation>
    </message>
    <message>
        <source>Clear messages…</source>
        <translation>清空消息…</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Delete channel…</source>
        <translation>删除频道…</translation>
    </message>
    <message>
        <source>Export as Markdown</source>
        <translation>导出为 Markdown</translation>
    </message>
    <message>
        <source>No lead</source>
        <translation>不设负责人</translation>
    </message>
    <message>
        <source>Rename {name}</source>
        <translation>重命名 {name}</translation>
    </message>
    <message>
        <source>Rename</source>
        <translation>重命名</translation>
    </message>
    <message>
        <source>Delete {name}?</source>
        <translation>删除 {name}？</translation>
    </message>
    <message>
        <source>Clear the messages of {name}?</source>
        <translation>清空 {name} 的消息？</translation>
    </message>
    <message>
        <source>All its messages are deleted for good, and turns that answer them are interrupted. Members still remember what they were told.</source>
        <translation>其中的消息将被永久删除，正在回复这些消息的回合会被中断。成员仍会记得已收到的内容。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Clear</source>
        <translation>清空</translation>
    </message>
</context>
<context>
    <name>ConversationList</name>
    <message>
        <source>Conversations</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Channels</source>
        <translation>频道</translation>
    </message>
    <message>
        <source>Members</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>Pinned</source>
        <translation>已置顶</translation>
    </message>
    <message>
        <source>On tasks</source>
        <translation>任务中</translation>
    </message>
    <message>
        <source>Shell sessions</source>
        <translation>Shell 会话</translation>
    </message>
    <message>
        <source>Shared</source>
        <translation>共享</translation>
    </message>
    <message>
        <source>No owner</source>
        <translation>无所有者</translation>
    </message>
    <message>
        <source>Ended</source>
        <translation>已结束</translation>
    </message>
    <message>
        <source>In a sandbox</source>
        <translation>在沙箱中</translation>
    </message>
    <message>
        <source>{count} unread</source>
        <translation>{count} 条未读</translation>
    </message>
</context>
<context>
    <name>Delivery</name>
    <message>
        <source>No member got this. Mention one with @name.</source>
        <translation>没有成员收到这条消息。请用 @名字 提及成员。</translation>
    </message>
    <message>
        <source>{name} is still working on it in the background</source>
        <translation>{name} 仍在后台处理</translation>
    </message>
    <message>
        <source>Not sent</source>
        <translation>未发送</translation>
    </message>
    <message>
        <source>Open terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>{name} answers this together with another message</source>
        <translation>{name} 将这条消息与另一条一并回复</translation>
    </message>
    <message>
        <source>Not sent to {name} yet</source>
        <translation>尚未发送给 {name}</translation>
    </message>
    <message>
        <source>Not sent yet</source>
        <translation>尚未发送</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Paste there</source>
        <translation>粘贴到终端</translation>
    </message>
    <message>
        <source>Continue</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Continue when it resets</source>
        <translation>限额重置后继续</translation>
    </message>
    <message>
        <source>Send again</source>
        <translation>重新发送</translation>
    </message>
    <message>
        <source>Not sent to {name}</source>
        <translation>未发送给 {name}</translation>
    </message>
    <message>
        <source>Cancelled before {name} answered</source>
        <translation>在 {name} 回复前已取消</translation>
    </message>
    <message>
        <source>No answer</source>
        <translation>没有回复</translation>
    </message>
    <message>
        <source>No answer from {name}</source>
        <translation>{name} 没有回复</translation>
    </message>
    <message>
        <source>May not have arrived</source>
        <translation>可能未送达</translation>
    </message>
    <message>
        <source>May not have reached {name}</source>
        <translation>可能未送达 {name}</translation>
    </message>
    <message>
        <source>Send now</source>
        <translation>立即发送</translation>
    </message>
    <message>
        <source>Allow as much again</source>
        <translation>再追加同样的额度</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Queued</source>
        <translation>排队中</translation>
    </message>
    <message>
        <source>Queued for {name}</source>
        <translation>正在排队等候 {name}</translation>
    </message>
    <message>
        <source>Sending</source>
        <translation>发送中</translation>
    </message>
    <message>
        <source>Sending to {name}</source>
        <translation>正在发送给 {name}</translation>
    </message>
    <message>
        <source>Delivered</source>
        <translation>已送达</translation>
    </message>
    <message>
        <source>Delivered to {name}</source>
        <translation>已送达 {name}</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
</context>
<context>
    <name>Description</name>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>This task has no description.</source>
        <translation>此任务没有描述。</translation>
    </message>
    <message>
        <source>Members</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>Comes after</source>
        <translation>前置任务</translation>
    </message>
    <message>
        <source>For the branch</source>
        <translation>目标分支</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>No check</source>
        <translation>不检查</translation>
    </message>
    <message>
        <source>Merge</source>
        <translation>合并</translation>
    </message>
    <message>
        <source>As soon as the check passes</source>
        <translation>检查通过后立即合并</translation>
    </message>
    <message>
        <source>When you accept it</source>
        <translation>在你接受后</translation>
    </message>
    <message>
        <source>By a pull request</source>
        <translation>通过拉取请求</translation>
    </message>
    <message>
        <source>Made from</source>
        <translation>来源</translation>
    </message>
    <message>
        <source>Added by</source>
        <translation>添加者</translation>
    </message>
    <message>
        <source>Part of</source>
        <translation>所属任务</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>备注</translation>
    </message>
</context>
<context>
    <name>DetachedWindow</name>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Move back to the panel</source>
        <translation>移回面板</translation>
    </message>
    <message>
        <source>{0} · Terminal</source>
        <translation>{0} · 终端</translation>
    </message>
</context>
<context>
    <name>Details</name>
    <message>
        <source>Back to the board (Esc)</source>
        <translation>返回看板 (Esc)</translation>
    </message>
    <message>
        <source>Task menu</source>
        <translation>任务菜单</translation>
    </message>
    <message>
        <source>Check again</source>
        <translation>重新检查</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Read and confirm…</source>
        <translation>阅读并确认…</translation>
    </message>
    <message>
        <source>Go on</source>
        <translation>继续</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>What to show of the task</source>
        <translation>要显示的任务内容</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Changes</source>
        <translation>改动</translation>
    </message>
    <message>
        <source>Check output</source>
        <translation>检查输出</translation>
    </message>
    <message>
        <source>Pull request</source>
        <translation>拉取请求</translation>
    </message>
    <message>
        <source>Comment…</source>
        <translation>评论…</translation>
    </message>
    <message>
        <source>Open these changes in the review</source>
        <translation>在审查中打开这些改动</translation>
    </message>
    <message>
        <source>Conversation</source>
        <translation>对话</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
</context>
<context>
    <name>DeviceList</name>
    <message>
        <source>Paired devices</source>
        <translation>已配对的设备</translation>
    </message>
    <message>
        <source>Paired {time} · last seen {age}</source>
        <translation>配对于 {time} · 上次使用：{age}</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>Revoke {name}</source>
        <translation>撤销 {name}</translation>
    </message>
</context>
<context>
    <name>Dialog</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>{path} could not be written: {reason}</source>
        <translation>无法写入 {path}：{reason}</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
</context>
<context>
    <name>DiffDocument</name>
    <message>
        <source>This file is too large to show more of it.</source>
        <translation>这个文件太大，无法显示更多内容。</translation>
    </message>
</context>
<context>
    <name>DiffView</name>
    <message>
        <source>Changes</source>
        <translation>改动</translation>
    </message>
    <message>
        <source>Show the next lines</source>
        <translation>显示后面的行</translation>
    </message>
    <message>
        <source>Show the lines before</source>
        <translation>显示前面的行</translation>
    </message>
</context>
<context>
    <name>Digest</name>
    <message>
        <source>Waiting for you</source>
        <translation>等你处理</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Merged or done</source>
        <translation>已合并或已完成</translation>
    </message>
    <message>
        <source>Not merged</source>
        <translation>未合并</translation>
    </message>
    <message>
        <source>Cost: {cost}</source>
        <translation>费用：{cost}</translation>
    </message>
</context>
<context>
    <name>DigestPage</name>
    <message>
        <source>Since you left</source>
        <translation>离开期间</translation>
    </message>
    <message>
        <source>The last hour</source>
        <translation>最近 1 小时</translation>
    </message>
    <message>
        <source>The last 8 hours</source>
        <translation>最近 8 小时</translation>
    </message>
    <message>
        <source>The last 24 hours</source>
        <translation>最近 24 小时</translation>
    </message>
    <message>
        <source>The last 7 days</source>
        <translation>最近 7 天</translation>
    </message>
    <message>
        <source>Since you left ({time})</source>
        <translation>自你离开起（{time}）</translation>
    </message>
    <message>
        <source>How far back</source>
        <translation>时间范围</translation>
    </message>
    <message>
        <source>Mark all read</source>
        <translation>全部标为已读</translation>
    </message>
    <message>
        <source>{machine} is not connected, so it is left out.</source>
        <translation>{machine} 未连接，因此没有包含在内。</translation>
    </message>
    <message>
        <source>This computer&apos;s engine</source>
        <translation>本机的引擎</translation>
    </message>
    <message>
        <source>Nothing was merged or has failed in this time, and nothing waits.</source>
        <translation>这段时间没有合并或失败的内容，也没有等待处理的事项。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>What has happened could not be read.</source>
        <translation>无法读取这段时间的动态。</translation>
    </message>
    <message>
        <source>Unread messages: {count}</source>
        <translation>未读消息：{count}</translation>
    </message>
</context>
<context>
    <name>DoctorDialog</name>
    <message>
        <source>Your set-up on {host}</source>
        <translation>{host} 上的环境</translation>
    </message>
    <message>
        <source>Your set-up</source>
        <translation>环境检查</translation>
    </message>
    <message>
        <source>Checking…</source>
        <translation>正在检查…</translation>
    </message>
    <message>
        <source>Copy the report</source>
        <translation>复制报告</translation>
    </message>
    <message>
        <source>Fine</source>
        <translation>正常</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>Problem</source>
        <translation>有问题</translation>
    </message>
</context>
<context>
    <name>Drafts</name>
    <message>
        <source>It may have arrived before the link broke. If so, it will show in the chat.</source>
        <translation>它可能在连接中断前已经送达。如果是这样，它会出现在聊天中。</translation>
    </message>
    <message>
        <source>Not sent. {reason}</source>
        <translation>未发送。{reason}</translation>
    </message>
    <message>
        <source>Copy the message</source>
        <translation>复制消息</translation>
    </message>
</context>
<context>
    <name>Duration</name>
    <message>
        <source>{hours}h {minutes}m</source>
        <translation>{hours} 小时 {minutes} 分</translation>
    </message>
    <message>
        <source>{minutes}m {seconds}s</source>
        <translation>{minutes} 分 {seconds} 秒</translation>
    </message>
    <message>
        <source>{seconds}s</source>
        <translation>{seconds} 秒</translation>
    </message>
</context>
<context>
    <name>Editor</name>
    <message>
        <source>{program} could not be started.</source>
        <translation>无法启动 {program}。</translation>
    </message>
    <message>
        <source>The editor&apos;s command has a quote that is not closed.</source>
        <translation>编辑器命令中有未闭合的引号。</translation>
    </message>
    <message>
        <source>The editor {program} was not found.</source>
        <translation>找不到编辑器 {program}。</translation>
    </message>
    <message>
        <source>Files on another machine need VS Code, Cursor or Zed.</source>
        <translation>打开另一台机器上的文件需要 VS Code、Cursor 或 Zed。</translation>
    </message>
    <message>
        <source>No editor was found. Name one in the settings.</source>
        <translation>没有找到编辑器。请在设置中指定一个。</translation>
    </message>
</context>
<context>
    <name>EmptyState</name>
    <message>
        <source>Add member</source>
        <translation>添加成员</translation>
    </message>
    <message>
        <source>Check again</source>
        <translation>重新检查</translation>
    </message>
    <message>
        <source>Try it with a shell</source>
        <translation>先用 Shell 试试</translation>
    </message>
    <message>
        <source>No coding agent was found</source>
        <translation>未找到编程智能体</translation>
    </message>
    <message>
        <source>A shell member needs none: it runs your messages as commands. For an agent, install one of these, sign in to it, then check again.</source>
        <translation>Shell 成员不需要智能体：它把你的消息当作命令运行。要使用智能体，请安装下面任意一个并登录，然后重新检查。</translation>
    </message>
    <message>
        <source>Build your team</source>
        <translation>组建你的团队</translation>
    </message>
    <message>
        <source>A member is a coding agent at work in this folder, in a real terminal of its own.</source>
        <translation>成员就是在此文件夹中工作的编程智能体，各有一个真实的终端。</translation>
    </message>
    <message>
        <source>Found on this computer: {names}.</source>
        <translation>本机已安装：{names}。</translation>
    </message>
    <message>
        <source>Found on {host}: {names}.</source>
        <translation>在 {host} 上找到：{names}。</translation>
    </message>
    <message>
        <source>Run a command</source>
        <translation>运行命令</translation>
    </message>
    <message>
        <source>Each message runs in this shell, and its output comes back as the reply. Try “ls”.</source>
        <translation>每条消息都会在这个 Shell 中运行，输出就是回复。试试“ls”。</translation>
    </message>
    <message>
        <source>Give {name} a task</source>
        <translation>给 {name} 布置任务</translation>
    </message>
    <message>
        <source>Write below, and the reply appears here. Click its avatar to watch or take over its terminal.</source>
        <translation>在下方输入，回复会显示在这里。点击它的头像可以查看或接管终端。</translation>
    </message>
    <message>
        <source>Talk to the team</source>
        <translation>和团队聊聊</translation>
    </message>
    <message>
        <source>Say what you want done. It goes to {name}, unless you mention other members with @.</source>
        <translation>说出你想完成的事。除非用 @ 提及其他成员，消息会发给 {name}。</translation>
    </message>
    <message>
        <source>Mention the members who should get your message, as in “@{name} review my last commit”.</source>
        <translation>提及应该收到消息的成员，例如“@{name} 审查一下我最近的提交”。</translation>
    </message>
    <message>
        <source>Mention a shell member before the command, as in “@{name} ls”.</source>
        <translation>在命令前提及一个 Shell 成员，例如“@{name} ls”。</translation>
    </message>
</context>
<context>
    <name>Engine</name>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Held</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Choose one of {count}</source>
        <translation>请从 {count} 份成果中选择</translation>
    </message>
    <message>
        <source>Ready for your review</source>
        <translation>等待你审查</translation>
    </message>
    <message>
        <source>Waiting for it to start.</source>
        <translation>正在等待它启动。</translation>
    </message>
    <message>
        <source>There is a draft in its terminal. Send or clear it there.</source>
        <translation>它的终端里有草稿。请在那里发送或清除。</translation>
    </message>
    <message>
        <source>It asks whether to trust this folder.</source>
        <translation>它询问是否信任此文件夹。</translation>
    </message>
    <message>
        <source>It needs you to sign in. Open its terminal.</source>
        <translation>它需要你登录。请打开它的终端。</translation>
    </message>
    <message>
        <source>Its sign-in has expired or was refused. Sign in again in its terminal, then retry its message.</source>
        <translation>它的登录已过期或被拒绝。请在它的终端中重新登录，然后重试给它的消息。</translation>
    </message>
    <message>
        <source>It asks about an update.</source>
        <translation>它询问是否更新。</translation>
    </message>
    <message>
        <source>It asks for permission.</source>
        <translation>它正在请求授权。</translation>
    </message>
    <message>
        <source>Interrupted.</source>
        <translation>已中断。</translation>
    </message>
    <message>
        <source>The turn ended without a reply.</source>
        <translation>本回合结束，没有回复。</translation>
    </message>
    <message>
        <source>The turn ended with an error.</source>
        <translation>本回合因错误而结束。</translation>
    </message>
    <message>
        <source>The program exited.</source>
        <translation>程序已退出。</translation>
    </message>
    <message>
        <source>The member was stopped.</source>
        <translation>该成员已停止。</translation>
    </message>
    <message>
        <source>It could not be started.</source>
        <translation>无法启动。</translation>
    </message>
    <message>
        <source>Its earlier conversation could not be resumed, so it starts fresh.</source>
        <translation>无法恢复它之前的对话，已重新开始。</translation>
    </message>
    <message>
        <source>It was typed, but nothing shows that it arrived. Check the terminal before you retry.</source>
        <translation>消息已输入，但无法确认是否送达。重试前请先查看终端。</translation>
    </message>
    <message>
        <source>The engine stopped during this turn.</source>
        <translation>引擎在本回合中停止了。</translation>
    </message>
    <message>
        <source>Pasted into its terminal, without Enter.</source>
        <translation>已粘贴到它的终端，未按 Enter。</translation>
    </message>
    <message>
        <source>None of the members that were asked could answer.</source>
        <translation>被询问的成员都未能回答。</translation>
    </message>
    <message>
        <source>The chat database was damaged. It was set aside, and a new one was started.</source>
        <translation>聊天数据库已损坏。旧文件已另行保留，并新建了数据库。</translation>
    </message>
    <message>
        <source>The chat cannot be saved. Is the disk full? Nothing more is sent until it can.</source>
        <translation>无法保存聊天。磁盘是否已满？恢复之前不会再发送消息。</translation>
    </message>
    <message>
        <source>Waiting for it to finish what it is doing.</source>
        <translation>正在等待它完成手头的工作。</translation>
    </message>
    <message>
        <source>It has a question.</source>
        <translation>它有一个问题。</translation>
    </message>
    <message>
        <source>It proposes a plan.</source>
        <translation>它提出了一个计划。</translation>
    </message>
    <message>
        <source>It needs you to choose.</source>
        <translation>它需要你做出选择。</translation>
    </message>
    <message>
        <source>It shows a menu or prompt that the chat cannot answer. Open its terminal.</source>
        <translation>它显示了一个无法在聊天中回答的菜单或提示。请打开它的终端。</translation>
    </message>
    <message>
        <source>One reply answers this and another message.</source>
        <translation>这条消息将与另一条消息一并得到回复。</translation>
    </message>
    <message>
        <source>Its request for permission was refused.</source>
        <translation>它的权限请求被拒绝了。</translation>
    </message>
    <message>
        <source>Interrupted, to take your next message.</source>
        <translation>已中断，以便处理你的下一条消息。</translation>
    </message>
    <message>
        <source>A hook in its CLI&apos;s settings blocked the message.</source>
        <translation>其 CLI 设置中的一个钩子拦截了这条消息。</translation>
    </message>
    <message>
        <source>Do not disturb is on.</source>
        <translation>已开启勿扰。</translation>
    </message>
    <message>
        <source>Cancelled.</source>
        <translation>已取消。</translation>
    </message>
    <message>
        <source>The engine is not running.</source>
        <translation>引擎未运行。</translation>
    </message>
    <message>
        <source>The engine could not start.</source>
        <translation>引擎无法启动。</translation>
    </message>
    <message>
        <source>The connection to the engine was lost.</source>
        <translation>与引擎的连接已断开。</translation>
    </message>
    <message>
        <source>The name &apos;all&apos; is kept for @all.</source>
        <translation>名称“all”已保留给 @all。</translation>
    </message>
    <message>
        <source>A CLI&apos;s own command is one line that starts with /, in a member&apos;s direct chat.</source>
        <translation>CLI 自身的命令是以 / 开头的单行文字，且只能在与成员的私聊中发送。</translation>
    </message>
    <message>
        <source>That question is no longer on the screen, so nothing was answered.</source>
        <translation>该问题已不在屏幕上，因此没有作答。</translation>
    </message>
    <message>
        <source>This screen would take the message for key presses. Open the terminal first.</source>
        <translation>当前界面会把消息当作按键。请先打开终端。</translation>
    </message>
    <message>
        <source>This shell would take the text&apos;s line breaks and tabs as keys, so nothing was pasted.</source>
        <translation>这个 Shell 会把文字中的换行和制表符当作按键，因此没有粘贴。</translation>
    </message>
    <message>
        <source>Worktrees, merges and tasks need git {version} or later.</source>
        <translation>工作树、合并和任务需要 git {version} 或更高版本。</translation>
    </message>
    <message>
        <source>The branch was pushed, but its pull request could not be opened.</source>
        <translation>分支已推送，但未能创建拉取请求。</translation>
    </message>
    <message>
        <source>This work builds on commits that your branch {branch} lacks. Pull them, then try again.</source>
        <translation>这项工作基于你的分支 {branch} 还没有的提交。请先拉取，然后重试。</translation>
    </message>
    <message>
        <source>No forge is known for the remote {remote}. Sign in with gh, or add it with golutra-py forge add.</source>
        <translation>不知道远程仓库 {remote} 属于哪个代码托管平台。请用 gh 登录，或用 golutra-py forge add 添加。</translation>
    </message>
    <message>
        <source>A forge&apos;s address is that of its front page, such as https://git.example.com.</source>
        <translation>代码托管平台的地址是其首页地址，例如 https://git.example.com。</translation>
    </message>
    <message>
        <source>No forge has the address {address}.</source>
        <translation>没有地址为 {address} 的代码托管平台。</translation>
    </message>
    <message>
        <source>Give either a token or the name of a variable that holds it.</source>
        <translation>请提供令牌，或保存令牌的变量名，二选一。</translation>
    </message>
    <message>
        <source>There is no token for {host}. Sign in with gh, or give one with golutra-py forge add.</source>
        <translation>没有 {host} 的令牌。请用 gh 登录，或用 golutra-py forge add 提供。</translation>
    </message>
    <message>
        <source>{host} does not accept the token. It may have expired.</source>
        <translation>{host} 不接受该令牌，它可能已过期。</translation>
    </message>
    <message>
        <source>{host} cannot be reached. It is tried again.</source>
        <translation>无法连接 {host}，稍后会重试。</translation>
    </message>
    <message>
        <source>{host} has asked for a pause until {until}.</source>
        <translation>{host} 要求暂停到 {until}。</translation>
    </message>
    <message>
        <source>{host} has refused the request.</source>
        <translation>{host} 拒绝了该请求。</translation>
    </message>
    <message>
        <source>{host} has no such thing, or the token may not see it.</source>
        <translation>{host} 上没有这项内容，或该令牌无权查看。</translation>
    </message>
    <message>
        <source>Give the number or the address of an issue or a pull request of {repository}.</source>
        <translation>请提供 {repository} 的议题或拉取请求的编号或地址。</translation>
    </message>
    <message>
        <source>The remote {remote} has no branch {branch}.</source>
        <translation>远程仓库 {remote} 没有分支 {branch}。</translation>
    </message>
    <message>
        <source>The remote could not be read.</source>
        <translation>无法读取远程仓库。</translation>
    </message>
    <message>
        <source>A task is either merged here or ends as a pull request.</source>
        <translation>任务要么在本地合并，要么以拉取请求结束。</translation>
    </message>
    <message>
        <source>This task needs a member with a worktree of its own, and {name} has none.</source>
        <translation>这个任务需要有独立工作树的成员，而 {name} 没有。</translation>
    </message>
    <message>
        <source>A stranger&apos;s code gets only a new agent, whose worktree has none of your own files.</source>
        <translation>外部人员的代码只能交给新的智能体，其工作树中不含你自己的文件。</translation>
    </message>
    <message>
        <source>{names} cannot write to the repository. Read what they wrote, then confirm the task.</source>
        <translation>{names} 没有该仓库的写入权限。请先阅读其内容，再确认任务。</translation>
    </message>
    <message>
        <source>Pull request {number} is not open, or its branch is gone.</source>
        <translation>拉取请求 {number} 未处于打开状态，或其分支已不存在。</translation>
    </message>
    <message>
        <source>Pull request {number} already belongs to task {id}.</source>
        <translation>拉取请求 {number} 已属于任务 {id}。</translation>
    </message>
    <message>
        <source>Task {id} has no pull request.</source>
        <translation>任务 {id} 没有拉取请求。</translation>
    </message>
    <message>
        <source>{name}&apos;s work is in pull request {number}.</source>
        <translation>{name} 的工作已在拉取请求 {number} 中。</translation>
    </message>
    <message>
        <source>Its pull request was closed without a merge.</source>
        <translation>它的拉取请求未经合并就被关闭了。</translation>
    </message>
    <message>
        <source>The checks of its pull request still fail:</source>
        <translation>它的拉取请求仍有检查未通过：</translation>
    </message>
    <message>
        <source>Comments on its pull request wait for you to send or dismiss them.</source>
        <translation>它的拉取请求上有评论等你发送或忽略。</translation>
    </message>
    <message>
        <source>Its branch {branch} was deleted on the remote. Going on pushes it again.</source>
        <translation>它的分支 {branch} 已在远程被删除。继续会重新推送。</translation>
    </message>
    <message>
        <source>Someone has rewritten its branch {branch}. Going on takes theirs, and keeps ours on a branch.</source>
        <translation>有人改写了它的分支 {branch}。继续会采用对方的版本，并把我们的保留在一个分支上。</translation>
    </message>
    <message>
        <source>There are new commits in the stranger&apos;s branch {branch}. Read them there before you go on.</source>
        <translation>外部人员的分支 {branch} 上有新提交。请先在那里阅读，再继续。</translation>
    </message>
    <message>
        <source>{name}&apos;s work has become task {id}.</source>
        <translation>{name} 的工作已成为任务 {id}。</translation>
    </message>
    <message>
        <source>What their commands and tools did besides changing the workspace&apos;s files stays, such as a commit.</source>
        <translation>它们的命令和工具在改动工作区文件之外所做的事会保留，例如提交。</translation>
    </message>
    <message>
        <source>The board of {workspace} has finished. In review: {review}. Failed: {failed}. To do: {left}.</source>
        <translation>{workspace} 的看板已处理完毕。待审查：{review}。失败：{failed}。待办：{left}。</translation>
    </message>
    <message>
        <source>The price of a model is not known, so a budget in dollars cannot count it. Set one in tokens.</source>
        <translation>有模型的价格未知，以美元计的预算无法统计它。请改用 token 数设置预算。</translation>
    </message>
    <message>
        <source>The head is YAML, with lines like name: value.</source>
        <translation>头部是 YAML，每行形如 name: value。</translation>
    </message>
    <message>
        <source>It needs a description, in plain text.</source>
        <translation>需要 description，内容为纯文本。</translation>
    </message>
    <message>
        <source>The team file has no [[member]].</source>
        <translation>团队文件中没有 [[member]]。</translation>
    </message>
    <message>
        <source>The team file has two members of the same name.</source>
        <translation>团队文件中有两个同名成员。</translation>
    </message>
    <message>
        <source>It never asks for permission.</source>
        <translation>它从不请求授权。</translation>
    </message>
    <message>
        <source>It edits files without asking.</source>
        <translation>它会直接修改文件，不作询问。</translation>
    </message>
    <message>
        <source>It gets a git worktree and branch of its own.</source>
        <translation>它将拥有独立的 git 工作树和分支。</translation>
    </message>
    <message>
        <source>There is no sandbox, because AppArmor keeps bubblewrap from starting. Install golutra-py&apos;s .deb, which brings a profile for it, or see the manual&apos;s page on packaging.</source>
        <translation>没有沙箱，因为 AppArmor 阻止了 bubblewrap 启动。请安装 golutra-py 的 .deb（其中带有所需的配置），或参阅手册中关于打包的页面。</translation>
    </message>
    <message>
        <source>{path} is not among the paths that this workspace allows.</source>
        <translation>{path} 不在此工作区允许的路径之中。</translation>
    </message>
    <message>
        <source>A program ran in a terminal.</source>
        <translation>已在终端中成功运行程序。</translation>
    </message>
    <message>
        <source>Engine</source>
        <translation>引擎</translation>
    </message>
    <message>
        <source>It cannot take messages with this setting: {setting}. Change it and restart the member.</source>
        <translation>在此设置下它无法接收消息：{setting}。请修改后重启该成员。</translation>
    </message>
    <message>
        <source>The model&apos;s API refused or failed, and the CLI is trying again.</source>
        <translation>模型 API 拒绝了请求或出错，CLI 正在重试。</translation>
    </message>
    <message>
        <source>The model&apos;s API refused or failed. The CLI tries again at {until}.</source>
        <translation>模型 API 拒绝了请求或出错。CLI 将于 {until} 重试。</translation>
    </message>
    <message>
        <source>The model&apos;s API asked for a pause. The CLI takes no message before {until}.</source>
        <translation>模型 API 要求暂停。CLI 在 {until} 之前不接收消息。</translation>
    </message>
    <message>
        <source>Waiting for the usage limit to reset at {until}.</source>
        <translation>正在等待用量限额于 {until} 重置。</translation>
    </message>
    <message>
        <source>Its worktree is being set up.</source>
        <translation>正在初始化它的工作树。</translation>
    </message>
    <message>
        <source>Its work goes on in the background.</source>
        <translation>它的工作仍在后台进行。</translation>
    </message>
    <message>
        <source>The next message wakes it, with its memory.</source>
        <translation>下一条消息会唤醒它，记忆不会丢失。</translation>
    </message>
    <message>
        <source>{name} cannot sleep now.</source>
        <translation>{name} 现在不能休眠。</translation>
    </message>
    <message>
        <source>Its program could not go on from where it is.</source>
        <translation>它的程序无法从当前位置继续。</translation>
    </message>
    <message>
        <source>It is at work.</source>
        <translation>它正在工作。</translation>
    </message>
    <message>
        <source>A server that it has started listens on port {port}, and would end with it.</source>
        <translation>它启动的服务器正在监听端口 {port}，会随它一起结束。</translation>
    </message>
    <message>
        <source>Its terminal is open in a window.</source>
        <translation>它的终端正在某个窗口中打开。</translation>
    </message>
    <message>
        <source>It has reached a usage limit.</source>
        <translation>它已达到用量限额。</translation>
    </message>
    <message>
        <source>It has reached a usage limit, which resets at {until}.</source>
        <translation>它已达到用量限额，将于 {until} 重置。</translation>
    </message>
    <message>
        <source>Exit code {code}</source>
        <translation>退出码 {code}</translation>
    </message>
    <message>
        <source>Only part of the message seems to have arrived. Check the terminal before you retry.</source>
        <translation>消息似乎只送达了一部分。重试前请先查看终端。</translation>
    </message>
    <message>
        <source>Paused: the agents have passed work to each other as many times as one message of yours allows.</source>
        <translation>已暂停：智能体之间的转交次数已达到你的一条消息所允许的上限。</translation>
    </message>
    <message>
        <source>Paused: you refused a request of {name}&apos;s, so what it hands on waits for you.</source>
        <translation>已暂停：你拒绝了 {name} 的一个请求，因此它转交的工作要等你确认。</translation>
    </message>
    <message>
        <source>All turns and queues were stopped.</source>
        <translation>所有回合和队列都已停止。</translation>
    </message>
    <message>
        <source>It was not run, because the shell that it was sent to has ended.</source>
        <translation>未执行，因为接收它的 Shell 已结束。</translation>
    </message>
    <message>
        <source>It was not run, because another shell is open in this terminal, perhaps on another machine.</source>
        <translation>未执行，因为此终端中打开了另一个 shell，它可能在另一台机器上。</translation>
    </message>
    <message>
        <source>It was not run, because other input got in its way. Check the terminal before you retry.</source>
        <translation>未执行，因为受到了其他输入的干扰。重试前请先查看终端。</translation>
    </message>
    <message>
        <source>The shell has ended. The next message starts a new one.</source>
        <translation>Shell 已结束。下一条消息会启动一个新的 Shell。</translation>
    </message>
    <message>
        <source>That shell has ended. Commands now go to the one that its terminal shows.</source>
        <translation>那个 Shell 已结束。命令现在会发给终端里显示的 Shell。</translation>
    </message>
    <message>
        <source>This is a new shell, started in {folder}. The last one&apos;s variables, options and jobs are gone.</source>
        <translation>这是一个新的 Shell，启动于 {folder}。上一个 Shell 的变量、选项和作业都已不在。</translation>
    </message>
    <message>
        <source>{name} condensed its conversation to make room.</source>
        <translation>{name} 压缩了对话以腾出空间。</translation>
    </message>
    <message>
        <source>{name}&apos;s conversation was rewound. It no longer remembers its last turns.</source>
        <translation>{name} 的对话已回退，它不再记得最近几轮。</translation>
    </message>
    <message>
        <source>{name}&apos;s background work goes on. Its report will show here; stop the member to end it.</source>
        <translation>{name} 的后台工作仍在继续，结果会显示在这里；停止该成员可结束它。</translation>
    </message>
    <message>
        <source>Its background work ended without a report.</source>
        <translation>它的后台工作已结束，没有给出结果。</translation>
    </message>
    <message>
        <source>{name}&apos;s background work ended during a later turn, whose reply has the result.</source>
        <translation>{name} 的后台工作在之后的一轮中结束，结果在那一轮的回复里。</translation>
    </message>
    <message>
        <source>Its CLI&apos;s log of the conversation could not be read, so replies are copied from its screen.</source>
        <translation>无法读取其 CLI 的对话日志，因此回复取自它的屏幕。</translation>
    </message>
    <message>
        <source>Its CLI did not name this conversation, so it will not remember it after a restart.</source>
        <translation>它的 CLI 没有给出此对话的标识，因此重启后它不会记得这段对话。</translation>
    </message>
    <message>
        <source>A removed member&apos;s worktree was kept, because it holds unmerged work or the only copy of a file.</source>
        <translation>已移除成员的工作树被保留，因为其中有未合并的改动或某个文件的唯一副本。</translation>
    </message>
    <message>
        <source>{name}&apos;s worktree has gone. What was made beside it was kept.</source>
        <translation>{name} 的工作树已删除，在它旁边创建的内容已保留。</translation>
    </message>
    <message>
        <source>{name}&apos;s work was merged into {branch} as {commit}.</source>
        <translation>{name} 的改动已合并到 {branch}，提交为 {commit}。</translation>
    </message>
    <message>
        <source>Committed to {branch} as {commit}.</source>
        <translation>已提交到 {branch}，提交为 {commit}。</translation>
    </message>
    <message>
        <source>The branch {branch} was pushed to {remote}.</source>
        <translation>分支 {branch} 已推送到 {remote}。</translation>
    </message>
    <message>
        <source>The engine did not answer within {seconds} s. Its log is in {folder}.</source>
        <translation>引擎在 {seconds} 秒内没有响应。日志位于 {folder}。</translation>
    </message>
    <message>
        <source>The engine is running but does not answer. It may be suspended or busy. `golutra-py stop` ends it.</source>
        <translation>引擎正在运行，但没有响应，可能已被挂起或正忙。`golutra-py stop` 可以结束它。</translation>
    </message>
    <message>
        <source>What it was asked to do may still happen.</source>
        <translation>已请求的操作仍有可能执行。</translation>
    </message>
    <message>
        <source>Nothing can be written in {folder}. Is the disk full, or the folder read-only?</source>
        <translation>无法写入 {folder}。磁盘是否已满，或文件夹为只读？</translation>
    </message>
    <message>
        <source>Nothing was saved. Is the disk full, or the data folder read-only?</source>
        <translation>未保存任何内容。磁盘是否已满，或数据文件夹为只读？</translation>
    </message>
    <message>
        <source>golutra-py ran into a fault of its own. The engine&apos;s log has the details.</source>
        <translation>golutra-py 自身出现了故障。详情见引擎日志。</translation>
    </message>
    <message>
        <source>“{host}” cannot be a host. Write it as [USER@]HOST[:PORT].</source>
        <translation>“{host}”不是有效的主机。请写成 [USER@]HOST[:PORT]。</translation>
    </message>
    <message>
        <source>The list of workspaces on other machines cannot be read. Repair or delete {file}.</source>
        <translation>无法读取其他机器上的工作区列表。请修复或删除 {file}。</translation>
    </message>
    <message>
        <source>The program ssh could not be started. Is the OpenSSH client installed?</source>
        <translation>无法启动 ssh。是否已安装 OpenSSH 客户端？</translation>
    </message>
    <message>
        <source>{host} cannot be reached.</source>
        <translation>无法连接到 {host}。</translation>
    </message>
    <message>
        <source>Signing in to {host} failed.</source>
        <translation>登录 {host} 失败。</translation>
    </message>
    <message>
        <source>Signing in to {host} was cancelled.</source>
        <translation>已取消登录 {host}。</translation>
    </message>
    <message>
        <source>{host} does not forward sockets. Its sshd needs AllowStreamLocalForwarding and AllowTcpForwarding.</source>
        <translation>{host} 不转发套接字。它的 sshd 需要开启 AllowStreamLocalForwarding 和 AllowTcpForwarding。</translation>
    </message>
    <message>
        <source>golutra-py is not installed on {host}.</source>
        <translation>{host} 上未安装 golutra-py。</translation>
    </message>
    <message>
        <source>{host} has golutra-py {theirs}, which is too new for {ours}. Upgrade it on this machine.</source>
        <translation>{host} 上的 golutra-py {theirs} 对 {ours} 来说太新。请在本机升级。</translation>
    </message>
    <message>
        <source>{host} has golutra-py {theirs}, which is too old for {ours}. Upgrade it there.</source>
        <translation>{host} 上的 golutra-py {theirs} 对 {ours} 来说太旧。请在那台机器上升级。</translation>
    </message>
    <message>
        <source>{host} still runs the engine of golutra-py {theirs}. Stop it once its members are idle.</source>
        <translation>{host} 仍在运行 golutra-py {theirs} 的引擎。请在成员空闲后停止它。</translation>
    </message>
    <message>
        <source>Packing the program…</source>
        <translation>正在打包程序…</translation>
    </message>
    <message>
        <source>Sending the program…</source>
        <translation>正在发送程序…</translation>
    </message>
    <message>
        <source>Making a Python environment…</source>
        <translation>正在创建 Python 环境…</translation>
    </message>
    <message>
        <source>Installing its libraries with pip…</source>
        <translation>正在用 pip 安装依赖库…</translation>
    </message>
    <message>
        <source>Checking that it runs…</source>
        <translation>正在检查它能否运行…</translation>
    </message>
    <message>
        <source>Finishing…</source>
        <translation>即将完成…</translation>
    </message>
    <message>
        <source>golutra-py could not be installed on {host}.</source>
        <translation>无法在 {host} 上安装 golutra-py。</translation>
    </message>
    <message>
        <source>{host} has no Python 3.11 or later on its PATH. Install one there, and try again.</source>
        <translation>{host} 的 PATH 中没有 Python 3.11 或更高版本。请先在那里安装，然后重试。</translation>
    </message>
    <message>
        <source>The Python on {host} has no venv module. On Debian and Ubuntu, install python3-venv there.</source>
        <translation>{host} 上的 Python 缺少 venv 模块。在 Debian 和 Ubuntu 上，请在那里安装 python3-venv。</translation>
    </message>
    <message>
        <source>pip could not install the libraries on {host}. It needs to reach a package index from there.</source>
        <translation>pip 无法在 {host} 上安装依赖库。它需要能从那里访问软件包索引。</translation>
    </message>
    <message>
        <source>The disk on {host} is full. Free some room there, and try again.</source>
        <translation>{host} 的磁盘已满。请在那里腾出一些空间，然后重试。</translation>
    </message>
    <message>
        <source>golutra-py does not run on {host}, so it was not installed.</source>
        <translation>golutra-py 无法在 {host} 上运行，因此没有安装。</translation>
    </message>
    <message>
        <source>{name} cannot be a name. Use up to {most} letters or digits, with - _ or . between them.</source>
        <translation>{name} 不能用作名称。最多可用 {most} 个汉字、字母或数字，中间可以有 - _ 或 .</translation>
    </message>
    <message>
        <source>There already is a member named {name}.</source>
        <translation>已有名为 {name} 的成员。</translation>
    </message>
    <message>
        <source>There already is a channel {name}.</source>
        <translation>已有频道 {name}。</translation>
    </message>
    <message>
        <source>A workspace has at most {most} members.</source>
        <translation>一个工作区最多有 {most} 个成员。</translation>
    </message>
    <message>
        <source>A workspace has at most {most} channels.</source>
        <translation>一个工作区最多有 {most} 个频道。</translation>
    </message>
    <message>
        <source>The folder {folder} does not exist.</source>
        <translation>文件夹 {folder} 不存在。</translation>
    </message>
    <message>
        <source>The folder {folder} no longer exists.</source>
        <translation>文件夹 {folder} 已不存在。</translation>
    </message>
    <message>
        <source>{folder} already has a team of its own.</source>
        <translation>{folder} 已有自己的团队。</translation>
    </message>
    <message>
        <source>{name} already has {most} messages waiting.</source>
        <translation>{name} 已有 {most} 条消息在排队。</translation>
    </message>
    <message>
        <source>A message has at most {most} KB. Save it as a file and send the path instead.</source>
        <translation>一条消息最多 {most} KB。请另存为文件，改为发送路径。</translation>
    </message>
    <message>
        <source>{name} is not running.</source>
        <translation>{name} 未运行。</translation>
    </message>
    <message>
        <source>{program} was not found on PATH. Install it with: {command}</source>
        <translation>在 PATH 中找不到 {program}。安装命令：{command}</translation>
    </message>
    <message>
        <source>{program} was not found on PATH.</source>
        <translation>在 PATH 中找不到 {program}。</translation>
    </message>
    <message>
        <source>A worktree needs a git repository with at least one commit.</source>
        <translation>工作树需要至少有一次提交的 git 仓库。</translation>
    </message>
    <message>
        <source>This workspace has no run command. Set one with: golutra-py workspace set run COMMAND</source>
        <translation>此工作区没有运行命令。请这样设置：golutra-py workspace set run COMMAND</translation>
    </message>
    <message>
        <source>The worktree of {name} is not set up. Start the member first.</source>
        <translation>{name} 的工作树尚未准备好。请先启动该成员。</translation>
    </message>
    <message>
        <source>The app of {name} is not running.</source>
        <translation>{name} 的应用没有在运行。</translation>
    </message>
    <message>
        <source>The run command ended with exit code {code}.</source>
        <translation>运行命令已结束，退出码为 {code}。</translation>
    </message>
    <message>
        <source>The app of {name} runs, but listens on no port after {seconds} seconds.</source>
        <translation>{name} 的应用正在运行，但 {seconds} 秒后仍未监听任何端口。</translation>
    </message>
    <message>
        <source>No ten free ports could be found.</source>
        <translation>找不到十个空闲的端口。</translation>
    </message>
    <message>
        <source>Setting up its worktree failed with exit code {code}. Start the member to try again.</source>
        <translation>工作树初始化失败，退出码为 {code}。启动该成员即可重试。</translation>
    </message>
    <message>
        <source>{name} has no worktree. Its changes are already in your folder, where they can be committed.</source>
        <translation>{name} 没有工作树。它的改动已在你的文件夹中，可以直接提交。</translation>
    </message>
    <message>
        <source>{folder} is not in a git repository.</source>
        <translation>{folder} 不在 git 仓库中。</translation>
    </message>
    <message>
        <source>The worktree {folder} belongs to another repository than the workspace.</source>
        <translation>工作树 {folder} 与工作区不属于同一个仓库。</translation>
    </message>
    <message>
        <source>The branch has no commit yet. Make the first one, then try again.</source>
        <translation>该分支还没有提交。请先提交一次，然后重试。</translation>
    </message>
    <message>
        <source>The member&apos;s branch and the workspace&apos;s have no history in common.</source>
        <translation>成员的分支与工作区的分支没有共同的历史。</translation>
    </message>
    <message>
        <source>There is no branch {branch}.</source>
        <translation>没有名为 {branch} 的分支。</translation>
    </message>
    <message>
        <source>You were on no branch when {name}&apos;s work began. Choose the branch that it is for.</source>
        <translation>{name} 开始工作时你不在任何分支上。请选择它的目标分支。</translation>
    </message>
    <message>
        <source>{branch} is the member&apos;s own branch. Choose another one.</source>
        <translation>{branch} 是该成员自己的分支，请另选一个。</translation>
    </message>
    <message>
        <source>Its merge waits for the rebase of {branch} to end.</source>
        <translation>它的合并正在等待 {branch} 的变基结束。</translation>
    </message>
    <message>
        <source>{name}&apos;s work has changed since it was shown, so nothing was merged.</source>
        <translation>{name} 的成果在显示之后又有改动，因此没有合并任何内容。</translation>
    </message>
    <message>
        <source>The check passed only after it had changed these files, so they are not right as they are:</source>
        <translation>检查在修改了以下文件之后才通过，因此这些文件目前并不正确：</translation>
    </message>
    <message>
        <source>The check also fails without this work.</source>
        <translation>即使没有这些改动，检查也不通过。</translation>
    </message>
    <message>
        <source>Git ignores these files, so they are not part of the work, and the check did not have them:</source>
        <translation>Git 忽略了以下文件，因此它们不属于成果，检查时也没有它们：</translation>
    </message>
    <message>
        <source>A clean checkout cannot run the check. Give the workspace a set-up command that installs what it needs.</source>
        <translation>干净的检出无法运行检查。请为工作区设置初始化命令，以安装所需的依赖。</translation>
    </message>
    <message>
        <source>The project&apos;s lock files suggest: {command}</source>
        <translation>根据项目的锁文件，建议使用：{command}</translation>
    </message>
    <message>
        <source>The set-up links {link} to code in your own checkout, which the check would test instead.</source>
        <translation>初始化把 {link} 链接到了你自己检出中的代码，检查测试的将会是那份代码。</translation>
    </message>
    <message>
        <source>Its check or set-up is silent and idle, and may be waiting for a key. Open its output.</source>
        <translation>它的检查或初始化没有输出且处于空闲状态，可能正在等待按键。请打开它的输出。</translation>
    </message>
    <message>
        <source>Your commit-msg hook refused the message.</source>
        <translation>你的 commit-msg 钩子拒绝了这条提交信息。</translation>
    </message>
    <message>
        <source>It passes only with its own changes to these tests or to what the check runs:</source>
        <translation>它只有在自行修改了以下测试或检查所运行的内容后才能通过：</translation>
    </message>
    <message>
        <source>Its check passed, but has also failed on the very same files.</source>
        <translation>它的检查通过了，但在完全相同的文件上也失败过。</translation>
    </message>
    <message>
        <source>The work on {branch} conflicts with the task&apos;s in these files:</source>
        <translation>{branch} 上的改动与任务的改动在以下文件中冲突：</translation>
    </message>
    <message>
        <source>No branch is checked out in {folder}. Switch to one, then try again.</source>
        <translation>{folder} 未检出任何分支。请切换到一个分支，然后重试。</translation>
    </message>
    <message>
        <source>A git {operation} is under way in {folder}. Finish or abort it, then try again.</source>
        <translation>{folder} 中有未完成的 git {operation}。请先完成或中止，然后重试。</translation>
    </message>
    <message>
        <source>Git is at work, or has left its lock behind. If no git is running, delete {file}.</source>
        <translation>Git 正在运行，或留下了锁文件。如果没有 git 在运行，请删除 {file}。</translation>
    </message>
    <message>
        <source>Git does not know who you are. Set user.name and user.email with git config.</source>
        <translation>Git 不知道你的身份。请用 git config 设置 user.name 和 user.email。</translation>
    </message>
    <message>
        <source>These are repositories of their own, with work that a commit would leave behind:</source>
        <translation>以下是独立的仓库，其中的改动不会包含在提交中：</translation>
    </message>
    <message>
        <source>These ignored files in {folder} would be overwritten. Move them away, then try again:</source>
        <translation>{folder} 中以下被忽略的文件会被覆盖。请先移走，然后重试：</translation>
    </message>
    <message>
        <source>These files have conflict markers:</source>
        <translation>以下文件含有冲突标记：</translation>
    </message>
    <message>
        <source>There are no changes to take.</source>
        <translation>没有可处理的改动。</translation>
    </message>
    <message>
        <source>{name}&apos;s work conflicts with {branch} in these files:</source>
        <translation>{name} 的改动与 {branch} 在以下文件中冲突：</translation>
    </message>
    <message>
        <source>{name}&apos;s worktree has unresolved conflicts in these files:</source>
        <translation>{name} 的工作树中，以下文件的冲突尚未解决：</translation>
    </message>
    <message>
        <source>You have uncommitted work in the same files. Commit it or set it aside, then merge again:</source>
        <translation>你在相同的文件中有未提交的改动。请先提交或暂时移开，然后再合并：</translation>
    </message>
    <message>
        <source>The check failed with exit code {code}, so nothing was merged.</source>
        <translation>检查失败，退出码为 {code}，因此未合并任何内容。</translation>
    </message>
    <message>
        <source>Git or one of your hooks refused the commit.</source>
        <translation>Git 或你的某个钩子拒绝了这次提交。</translation>
    </message>
    <message>
        <source>Your branch moved during every attempt, so nothing was merged.</source>
        <translation>每次尝试期间你的分支都有变动，因此未合并任何内容。</translation>
    </message>
    <message>
        <source>{name}&apos;s work is being checked, merged or pushed. Wait for that, or cancel it.</source>
        <translation>{name} 的改动正在检查、合并或推送。请等待其结束，或将其取消。</translation>
    </message>
    <message>
        <source>{name} is a shell, which would run the message as a command.</source>
        <translation>{name} 是 shell，会把这条消息当作命令运行。</translation>
    </message>
    <message>
        <source>The repository has no remote to push to.</source>
        <translation>该仓库没有可推送的远程仓库。</translation>
    </message>
    <message>
        <source>The branch could not be pushed.</source>
        <translation>无法推送该分支。</translation>
    </message>
    <message>
        <source>It builds on commits of yours that {remote} lacks. Push those first. They change these files:</source>
        <translation>它基于你的一些提交，而 {remote} 上还没有这些提交。请先推送它们。它们改动了这些文件：</translation>
    </message>
    <message>
        <source>Waiting for an undo or a merge in its folder to end.</source>
        <translation>正在等待其文件夹中的撤销或合并结束。</translation>
    </message>
    <message>
        <source>This turn has no record of changes.</source>
        <translation>这一轮没有更改记录。</translation>
    </message>
    <message>
        <source>The snapshot of the folder took too long.</source>
        <translation>文件夹快照耗时过长。</translation>
    </message>
    <message>
        <source>The content of these changes is no longer kept.</source>
        <translation>这些更改的内容已不再保留。</translation>
    </message>
    <message>
        <source>The folder has more than {files} files or {size} MB that git neither tracks nor ignores.</source>
        <translation>文件夹中 git 既未跟踪也未忽略的文件超过 {files} 个或 {size} MB。</translation>
    </message>
    <message>
        <source>A turn of {names} is under way in this folder. Try again when it has ended.</source>
        <translation>{names} 正在此文件夹中工作。请等这一轮结束后再试。</translation>
    </message>
    <message>
        <source>Nothing was changed. The turn removed or overwrote {file}, which is too large to bring back, so one of these files that it added may be the only copy:</source>
        <translation>没有做任何改动。该回合删除或覆盖了 {file}，它太大而无法恢复，因此该回合新增的以下文件之一可能是唯一的副本：</translation>
    </message>
    <message>
        <source>The turn did not change {file}.</source>
        <translation>该回合没有改动 {file}。</translation>
    </message>
    <message>
        <source>This turn is already undone.</source>
        <translation>这一轮已经撤销。</translation>
    </message>
    <message>
        <source>This turn is not undone, so there is nothing to redo.</source>
        <translation>这一轮未被撤销，因此无需重做。</translation>
    </message>
    <message>
        <source>{file} has changed meanwhile, so nothing was changed.</source>
        <translation>{file} 在此期间已被修改，因此未做任何更改。</translation>
    </message>
    <message>
        <source>{file} cannot be taken back: it is too large, a submodule, or changed by a git filter.</source>
        <translation>{file} 无法还原：它过大、是子模块，或经过 git 过滤器转换。</translation>
    </message>
    <message>
        <source>{file} cannot be edited here: it is outside the workspace, too large, or not UTF-8 text.</source>
        <translation>无法在这里编辑 {file}：它在工作区之外、太大，或不是 UTF-8 文本。</translation>
    </message>
    <message>
        <source>{file} is outside the workspace. Ask the member to take it back.</source>
        <translation>{file} 在工作区之外。请让成员自行撤销。</translation>
    </message>
    <message>
        <source>The files could not be written, so nothing was changed.</source>
        <translation>无法写入文件，因此未做任何更改。</translation>
    </message>
    <message>
        <source>An undo was cut off, and these files could not be finished. Please check them.</source>
        <translation>一次撤销被中断，以下文件未能完成。请检查它们。</translation>
    </message>
    <message>
        <source>{file} has no line {line}.</source>
        <translation>{file} 没有第 {line} 行。</translation>
    </message>
    <message>
        <source>There are no comments for {name}.</source>
        <translation>没有要发给 {name} 的评论。</translation>
    </message>
    <message>
        <source>This message names no line of a file that another agent has changed.</source>
        <translation>这条消息没有提到其他智能体改动过的文件中的任何一行。</translation>
    </message>
    <message>
        <source>{name} is a shell, which would run the comments as commands.</source>
        <translation>{name} 是 shell，会把评论当作命令运行。</translation>
    </message>
    <message>
        <source>{name} goes on in a new conversation of {cli}. Earlier turns that it is given: {given} of {all}.</source>
        <translation>{name} 在 {cli} 的新对话中继续。此前的 {all} 个回合中，已交给它 {given} 个。</translation>
    </message>
    <message>
        <source>{name} goes on in a new conversation of {cli}.</source>
        <translation>{name} 在 {cli} 的新对话中继续。</translation>
    </message>
    <message>
        <source>{name} goes on in {cli}, which resumes its own conversation whole.</source>
        <translation>{name} 在 {cli} 中继续，由它完整恢复自己的对话。</translation>
    </message>
    <message>
        <source>{name} goes on in {cli}&apos;s own fork of the conversation, which has all of it.</source>
        <translation>{name} 在 {cli} 自己分叉出的对话中继续，内容完整。</translation>
    </message>
    <message>
        <source>Its reasoning and the output of its tools did not come along.</source>
        <translation>它的推理过程和工具输出没有带过来。</translation>
    </message>
    <message>
        <source>Its reasoning and the output of its tools did not come along. A tool reads the other turns.</source>
        <translation>它的推理过程和工具输出没有带过来。其余回合可通过工具读取。</translation>
    </message>
    <message>
        <source>{name} reached a usage limit, and now uses the account of {other}.</source>
        <translation>{name} 已达到用量限额，现改用 {other} 的账号。</translation>
    </message>
    <message>
        <source>{name} now asks before commands and edits, since its former rights have no safe match in {cli}.</source>
        <translation>{name} 原有的权限在 {cli} 中没有安全的对应项，因此现在执行命令和编辑前会先询问。</translation>
    </message>
    <message>
        <source>The files of that moment are not known, so {name} has them as they are now.</source>
        <translation>当时的文件状态未知，因此 {name} 得到的是现在的文件。</translation>
    </message>
    <message>
        <source>These files were too large to keep, so {name} does not have them as they were:</source>
        <translation>以下文件太大，未能保存，因此 {name} 得到的不是它们当时的内容：</translation>
    </message>
    <message>
        <source>Earlier turns that are not shown here: {count}.</source>
        <translation>更早的 {count} 个回合未在此显示。</translation>
    </message>
    <message>
        <source>Messages folded away: {count}.</source>
        <translation>已收起 {count} 条消息。</translation>
    </message>
    <message>
        <source>Nothing was changed, because later edits conflict with taking back the changes in:</source>
        <translation>未作任何更改，因为后来的编辑与撤销以下文件的改动相冲突：</translation>
    </message>
    <message>
        <source>{name} has task {id} under way in these turns. Comment on the task, or cancel it first.</source>
        <translation>{name} 在这些回合中正在处理任务 {id}。请评论该任务，或先取消它。</translation>
    </message>
    <message>
        <source>Only a message of yours can be sent again with other words.</source>
        <translation>只有你自己的消息才能修改后重发。</translation>
    </message>
    <message>
        <source>No messages are folded away under this one.</source>
        <translation>这条消息下没有收起的消息。</translation>
    </message>
    <message>
        <source>A fork begins at an agent&apos;s finished reply, and this is none.</source>
        <translation>只能从智能体已完成的回复分叉，而这条不是。</translation>
    </message>
    <message>
        <source>{name} works on a stranger&apos;s code, which stays with its task and cannot be forked.</source>
        <translation>{name} 正在处理陌生人的代码，这些代码只能留在该任务中，不能分叉。</translation>
    </message>
    <message>
        <source>Work of these turns is merged into {branch}, and stays there.</source>
        <translation>这些回合的改动已合并到 {branch}，将保留在那里。</translation>
    </message>
    <message>
        <source>What {names} did with a hand-off from these turns stays.</source>
        <translation>{names} 接到这些回合的转交后所做的事将保留。</translation>
    </message>
    <message>
        <source>Some of these turns have no record of their changes, so those stay.</source>
        <translation>部分回合没有改动记录，因此那些改动将保留。</translation>
    </message>
    <message>
        <source>Changes in these files stay, because they are not surely the agent&apos;s or were too large to keep:</source>
        <translation>以下文件的改动将保留，因为不能确定出自智能体，或文件太大未能保存：</translation>
    </message>
    <message>
        <source>Of the turn under way, only the changes that are surely the agent&apos;s are taken back.</source>
        <translation>对于进行中的回合，只撤回确定由该智能体所做的改动。</translation>
    </message>
    <message>
        <source>What {names} has running in the background ends, also if an earlier turn started it.</source>
        <translation>{names} 在后台运行的内容会结束，即使是更早的回合启动的。</translation>
    </message>
    <message>
        <source>{name} is working on a hand-off that has nothing to do with this. Wait for it, or stop it.</source>
        <translation>{name} 正在处理一项与此无关的转交。请等它完成，或将其停止。</translation>
    </message>
    <message>
        <source>Uncommitted changes outside the workspace&apos;s folder did not come along.</source>
        <translation>工作区文件夹之外未提交的改动没有一并带过来。</translation>
    </message>
    <message>
        <source>This message joined a turn that was under way. That turn stays, with its changes.</source>
        <translation>这条消息并入了当时正在进行的回合。该回合及其改动将保留。</translation>
    </message>
    <message>
        <source>A member keeps its folder, and a shell stays a shell. Add another member for that.</source>
        <translation>成员的文件夹不能更换，Shell 也不能变成智能体。请另外添加一位成员。</translation>
    </message>
    <message>
        <source>A fallback is another agent of this workspace, and {name} is none.</source>
        <translation>备用成员必须是本工作区的另一个智能体，而 {name} 不是。</translation>
    </message>
    <message>
        <source>No usage limit holds this up.</source>
        <translation>它没有被用量限额卡住。</translation>
    </message>
    <message>
        <source>{name} uses that account already.</source>
        <translation>{name} 已在使用该账号。</translation>
    </message>
    <message>
        <source>{cli} cannot be made to ask before it acts, so it could get more rights than {name} has.</source>
        <translation>无法让 {cli} 在行动前先询问，因此它的权限可能超过 {name} 现有的权限。</translation>
    </message>
    <message>
        <source>That conversation of {cli} cannot be imported.</source>
        <translation>无法导入 {cli} 的这段对话。</translation>
    </message>
    <message>
        <source>Its reply ends with a question for you.</source>
        <translation>它的回复以一个向你提出的问题结尾。</translation>
    </message>
    <message>
        <source>That no longer waits for you.</source>
        <translation>这一项已不再等你处理。</translation>
    </message>
    <message>
        <source>The work has changed since you saw it. Look at it again.</source>
        <translation>你看过之后，这些改动又有了变化。请重新查看。</translation>
    </message>
    <message>
        <source>It is done.</source>
        <translation>已完成。</translation>
    </message>
    <message>
        <source>It is merged into {branch}.</source>
        <translation>已合并到 {branch}。</translation>
    </message>
    <message>
        <source>Its work is merged into {branch} as {commit}.</source>
        <translation>它的改动已合并到 {branch}，提交为 {commit}。</translation>
    </message>
    <message>
        <source>Changed files: {files}, +{added} −{removed}.</source>
        <translation>改动的文件：{files} 个，+{added} −{removed}。</translation>
    </message>
    <message>
        <source>{name} in {workspace} waits for your decision.</source>
        <translation>{workspace} 中的 {name} 在等你决定。</translation>
    </message>
    <message>
        <source>{name} in {workspace} has a question.</source>
        <translation>{workspace} 中的 {name} 有问题要问你。</translation>
    </message>
    <message>
        <source>{name} in {workspace} has stopped at a limit.</source>
        <translation>{workspace} 中的 {name} 因达到限额而停下了。</translation>
    </message>
    <message>
        <source>{name} in {workspace} needs you to sign in.</source>
        <translation>{workspace} 中的 {name} 需要你登录。</translation>
    </message>
    <message>
        <source>A check or a merge of {name} in {workspace} waits for you.</source>
        <translation>{workspace} 中 {name} 的检查或合并在等你处理。</translation>
    </message>
    <message>
        <source>Task {name} in {workspace} needs you.</source>
        <translation>{workspace} 中的任务 {name} 需要你处理。</translation>
    </message>
    <message>
        <source>{count} things for you in golutra-py</source>
        <translation>golutra-py 中有 {count} 件事等你处理</translation>
    </message>
    <message>
        <source>Open golutra-py, or pair a phone to answer from there.</source>
        <translation>请打开 golutra-py，或配对手机后在手机上处理。</translation>
    </message>
    <message>
        <source>Alerts from golutra-py reach you here.</source>
        <translation>golutra-py 的提醒会发到这里。</translation>
    </message>
    <message>
        <source>The alert could not be sent.</source>
        <translation>提醒未能发出。</translation>
    </message>
    <message>
        <source>That is no address of a service that Apprise knows. One for ntfy is ntfys://ntfy.sh/TOPIC.</source>
        <translation>这不是 Apprise 支持的服务地址。ntfy 的地址形如 ntfys://ntfy.sh/TOPIC。</translation>
    </message>
    <message>
        <source>There is no such alert service.</source>
        <translation>没有这个提醒服务。</translation>
    </message>
    <message>
        <source>The address must be https:// and a host&apos;s name, with a port if it needs one, and no path.</source>
        <translation>地址必须是 https:// 加主机名，需要时可带端口，不能带路径。</translation>
    </message>
    <message>
        <source>Another program has the phone page&apos;s port, {port}. The page opens when that is free.</source>
        <translation>手机页面的端口 {port} 被其他程序占用。端口空出后页面就会开放。</translation>
    </message>
    <message>
        <source>No device named {name} is paired.</source>
        <translation>没有名为 {name} 的已配对设备。</translation>
    </message>
    <message>
        <source>Nobody would get this, since the channel has no lead. Mention a member with @.</source>
        <translation>此频道没有负责人，没有人会收到这条消息。请用 @ 提及一位成员。</translation>
    </message>
    <message>
        <source>This cannot be done from a paired device.</source>
        <translation>已配对的设备不能执行此操作。</translation>
    </message>
    <message>
        <source>A budget is an amount such as $5, 5usd or 200k tokens, or off. {text} is none of these.</source>
        <translation>预算应写成 $5、5usd、200k tokens 这样的数额，或写 off。{text} 不符合要求。</translation>
    </message>
    <message>
        <source>The workspace has spent {spent} of its budget of {ceiling}. No new turn starts until you allow more.</source>
        <translation>工作区的预算为 {ceiling}，已用 {spent}。在你追加额度之前，不会开始新的回合。</translation>
    </message>
    <message>
        <source>Task {id} has spent {spent} of its budget of {ceiling}. It goes on when you allow more.</source>
        <translation>任务 {id} 的预算为 {ceiling}，已用 {spent}。你追加额度后它会继续。</translation>
    </message>
    <message>
        <source>The price of a model is not known, so task {id}&apos;s budget cannot count it. Set one in tokens.</source>
        <translation>有模型的价格未知，任务 {id} 的预算无法统计它。请改用 token 数设置预算。</translation>
    </message>
    <message>
        <source>Waits for its turn: the most agents that work at once is {most}.</source>
        <translation>正在排队：同时工作的智能体最多 {most} 个。</translation>
    </message>
    <message>
        <source>Waits until a task is done: a workspace has at most {most} members.</source>
        <translation>等待其他任务完成：一个工作区最多有 {most} 名成员。</translation>
    </message>
    <message>
        <source>{name} was made for task {id}, and takes no other.</source>
        <translation>{name} 是为任务 {id} 创建的，不接其他任务。</translation>
    </message>
    <message>
        <source>The task of this chat has ended, and its agent has gone.</source>
        <translation>此对话的任务已结束，其智能体已移除。</translation>
    </message>
    <message>
        <source>It now conflicts with its branch. Accept sends it back to be resolved.</source>
        <translation>它现在与目标分支冲突。接受后会退回去解决冲突。</translation>
    </message>
    <message>
        <source>It conflicts with task {id}. The one that you accept second goes back to be resolved.</source>
        <translation>它与任务 {id} 冲突。后接受的那个会退回去解决冲突。</translation>
    </message>
    <message>
        <source>Paused: the agents have used up their budget for new tasks.</source>
        <translation>已暂停：智能体新建任务的额度已用完。</translation>
    </message>
    <message>
        <source>It waits for task {id}, which was cancelled.</source>
        <translation>它在等待任务 {id}，而该任务已取消。</translation>
    </message>
    <message>
        <source>{name} gave it back.</source>
        <translation>{name} 退回了任务。</translation>
    </message>
    <message>
        <source>{name} is blocked, and gave it back.</source>
        <translation>{name} 遇到阻碍，退回了任务。</translation>
    </message>
    <message>
        <source>Its member was removed.</source>
        <translation>负责的成员已被移除。</translation>
    </message>
    <message>
        <source>Another attempt was accepted.</source>
        <translation>已采纳另一个尝试。</translation>
    </message>
    <message>
        <source>Its check still fails, with exit code {code}.</source>
        <translation>检查仍未通过，退出码为 {code}。</translation>
    </message>
    <message>
        <source>Its work still conflicts with your branch.</source>
        <translation>它的改动仍与你的分支冲突。</translation>
    </message>
    <message>
        <source>{name} has changed nothing, and said:</source>
        <translation>{name} 没有做任何改动，并说：</translation>
    </message>
    <message>
        <source>Its work includes commits of other branches, which the target lacks:</source>
        <translation>它的改动包含其他分支的提交，而目标分支没有这些提交：</translation>
    </message>
    <message>
        <source>Its work includes what {name} changed for another message.</source>
        <translation>它的改动包含 {name} 为另一条消息所做的修改。</translation>
    </message>
    <message>
        <source>Its work puts these submodules at other commits:</source>
        <translation>它的改动使这些子模块指向其他提交：</translation>
    </message>
    <message>
        <source>It is for the branch {branch}, and {name} works in your folder, which is on another.</source>
        <translation>它针对分支 {branch}，而 {name} 在你的文件夹中工作，该文件夹位于另一个分支。</translation>
    </message>
    <message>
        <source>These links lead into the worktree, so they would lead nowhere after a merge:</source>
        <translation>这些链接指向工作树内部，合并后将失效：</translation>
    </message>
    <message>
        <source>Its work has changed since it was checked.</source>
        <translation>它的成果在检查之后又有改动。</translation>
    </message>
    <message>
        <source>The evidence does not separate the attempts of {names}. Choose one.</source>
        <translation>现有证据无法区分 {names} 的尝试，请选择一个。</translation>
    </message>
    <message>
        <source>Its check was ended.</source>
        <translation>它的检查已被终止。</translation>
    </message>
    <message>
        <source>It needs the work of task {id}, which is not committed yet. It goes on once you commit these files:</source>
        <translation>它需要任务 {id} 的成果，但该成果尚未提交。提交以下文件后它会继续：</translation>
    </message>
    <message>
        <source>It needs the work of task {id}, which only your own branch has. Push that to {remote} first.</source>
        <translation>它需要任务 {id} 的成果，而这些成果只在你自己的分支上。请先把该分支推送到 {remote}。</translation>
    </message>
    <message>
        <source>It cannot go on.</source>
        <translation>任务无法继续。</translation>
    </message>
    <message>
        <source>{name}&apos;s unmerged work was set aside on the branch {branch}.</source>
        <translation>{name} 未合并的改动已另存到分支 {branch}。</translation>
    </message>
    <message>
        <source>The worktree {folder} is on the branch {branch}, which golutra-py does not reset.</source>
        <translation>工作树 {folder} 位于分支 {branch}，golutra-py 不会重置该分支。</translation>
    </message>
    <message>
        <source>These changes can no longer be shown: git has pruned their commits, which were on no branch.</source>
        <translation>无法再显示这些改动：它们的提交不在任何分支上，已被 git 清理。</translation>
    </message>
    <message>
        <source>There is no task {id} in this workspace.</source>
        <translation>此工作区中没有任务 {id}。</translation>
    </message>
    <message>
        <source>A workspace has at most {most} tasks.</source>
        <translation>一个工作区最多有 {most} 个任务。</translation>
    </message>
    <message>
        <source>A task needs a title.</source>
        <translation>任务需要一个标题。</translation>
    </message>
    <message>
        <source>These tasks would wait for each other in a cycle.</source>
        <translation>这些任务会循环等待彼此。</translation>
    </message>
    <message>
        <source>Several members can try a task only in worktrees of their own, and {name} has none.</source>
        <translation>多个成员尝试同一任务时须各有工作树，而 {name} 没有。</translation>
    </message>
    <message>
        <source>{name} is working on task {id}, and cannot also take a part of it as a task.</source>
        <translation>{name} 正在处理任务 {id}，不能再把其中一部分作为任务接下。</translation>
    </message>
    <message>
        <source>Task {id} has already begun.</source>
        <translation>任务 {id} 已经开始。</translation>
    </message>
    <message>
        <source>Task {id} is already done.</source>
        <translation>任务 {id} 已经完成。</translation>
    </message>
    <message>
        <source>Task {id} is being merged.</source>
        <translation>任务 {id} 正在合并。</translation>
    </message>
    <message>
        <source>Task {id} has no such attempt that has passed its check.</source>
        <translation>任务 {id} 没有这样一个已通过检查的尝试。</translation>
    </message>
    <message>
        <source>Task {id} has no attempt whose work is finished and still in its folder.</source>
        <translation>任务 {id} 没有已完成且成果仍在其文件夹中的尝试。</translation>
    </message>
    <message>
        <source>Task {id} has no attempt that allows this now.</source>
        <translation>任务 {id} 目前没有允许此操作的尝试。</translation>
    </message>
    <message>
        <source>Task {id} has several attempts. Name one of: {names}.</source>
        <translation>任务 {id} 有多个尝试，请指定其中之一：{names}。</translation>
    </message>
    <message>
        <source>Several attempts have passed. Name one of: {names}.</source>
        <translation>有多个尝试通过了检查。请从中指定一个：{names}。</translation>
    </message>
    <message>
        <source>There is no skill named {name}.</source>
        <translation>没有名为 {name} 的技能。</translation>
    </message>
    <message>
        <source>{folder} has no SKILL.md.</source>
        <translation>{folder} 中没有 SKILL.md。</translation>
    </message>
    <message>
        <source>There can be at most {most} skills.</source>
        <translation>技能最多只能有 {most} 个。</translation>
    </message>
    <message>
        <source>A skill has at most {size} MB, in at most {files} files and folders.</source>
        <translation>一个技能最多 {size} MB，最多包含 {files} 个文件和文件夹。</translation>
    </message>
    <message>
        <source>{file} is neither a plain file nor a link to one of the skill&apos;s own files.</source>
        <translation>{file} 既不是普通文件，也不是指向该技能自身文件的链接。</translation>
    </message>
    <message>
        <source>The skill could not be copied.</source>
        <translation>无法复制该技能。</translation>
    </message>
    <message>
        <source>{file} has a mistake in line {line}.</source>
        <translation>{file} 的第 {line} 行有误。</translation>
    </message>
    <message>
        <source>It must begin with a short head: a line of ---, the name and description, and another line of ---.</source>
        <translation>文件必须以简短的头部开始：一行 ---，然后是 name 和 description，再一行 ---。</translation>
    </message>
    <message>
        <source>{key} is given twice.</source>
        <translation>{key} 出现了两次。</translation>
    </message>
    <message>
        <source>The name is at most {most} letters from a to z and digits, with single hyphens between them.</source>
        <translation>名称最多 {most} 个字符，只能使用字母 a 到 z 和数字，中间可用单个连字符。</translation>
    </message>
    <message>
        <source>The schedule {name} has a mistake.</source>
        <translation>定时消息 {name} 有误。</translation>
    </message>
    <message>
        <source>There is no member or channel named {to}.</source>
        <translation>没有名为 {to} 的成员或频道。</translation>
    </message>
    <message>
        <source>The schedule {name} was skipped, because its last run has not finished.</source>
        <translation>已跳过定时消息 {name}，因为上一次还没有结束。</translation>
    </message>
    <message>
        <source>The schedule {name} is paused until you give it another timing.</source>
        <translation>定时消息 {name} 已暂停，请为它重新设定时间。</translation>
    </message>
    <message>
        <source>Paused, because {to} is gone.</source>
        <translation>已暂停，因为 {to} 已不存在。</translation>
    </message>
    <message>
        <source>It was not sent, because it would reach nobody. Mention a member of the team in it.</source>
        <translation>未发送，因为没有人会收到它。请在其中提及一位团队成员。</translation>
    </message>
    <message>
        <source>It could not be sent.</source>
        <translation>无法发送。</translation>
    </message>
    <message>
        <source>There is no schedule named {name}.</source>
        <translation>没有名为 {name} 的定时消息。</translation>
    </message>
    <message>
        <source>There already is a schedule named {name}.</source>
        <translation>已有名为 {name} 的定时消息。</translation>
    </message>
    <message>
        <source>A workspace has at most {most} schedules.</source>
        <translation>一个工作区最多有 {most} 条定时消息。</translation>
    </message>
    <message>
        <source>A schedule needs either a cron expression or an interval.</source>
        <translation>定时消息需要 cron 表达式或间隔，二者取其一。</translation>
    </message>
    <message>
        <source>{expression} is not a cron expression that ever comes true. An example: 0 9 * * mon-fri</source>
        <translation>{expression} 不是会触发的 cron 表达式。示例：0 9 * * mon-fri</translation>
    </message>
    <message>
        <source>{expression} has too many fields. Give five: minute, hour, day, month and weekday.</source>
        <translation>{expression} 的字段太多。请给出五个：分钟、小时、日、月和星期。</translation>
    </message>
    <message>
        <source>{interval} is not an interval. Write it like 90s, 30m, 2h or 1d.</source>
        <translation>{interval} 不是间隔。请写成 90s、30m、2h 或 1d。</translation>
    </message>
    <message>
        <source>{address} does not answer. Is its server running?</source>
        <translation>{address} 没有响应。它的服务器在运行吗？</translation>
    </message>
    <message>
        <source>{address} wants a key, or another key.</source>
        <translation>{address} 需要密钥，或需要另一个密钥。</translation>
    </message>
    <message>
        <source>{source} gave no list of models.</source>
        <translation>{source} 没有给出模型列表。</translation>
    </message>
    <message>
        <source>The saved key is for another endpoint. Give the key, or save the profile first.</source>
        <translation>已保存的密钥属于另一个端点。请输入密钥，或先保存此配置。</translation>
    </message>
    <message>
        <source>{program} has no reasoning effort {effort}. It has: {efforts}.</source>
        <translation>{program} 没有推理强度 {effort}。可选：{efforts}。</translation>
    </message>
    <message>
        <source>{program} has no setting for the reasoning effort.</source>
        <translation>{program} 不能设置推理强度。</translation>
    </message>
    <message>
        <source>{program} needs both an endpoint and a model in its profile.</source>
        <translation>{program} 的配置需要同时填写接口地址和模型。</translation>
    </message>
    <message>
        <source>That profile is used by {names}.</source>
        <translation>{names} 正在使用该配置。</translation>
    </message>
    <message>
        <source>The key of the profile {name} is not in the variable {variable}.</source>
        <translation>在变量 {variable} 中找不到配置 {name} 的密钥。</translation>
    </message>
    <message>
        <source>The key of the profile {name} is not in the OS keyring.</source>
        <translation>在系统密钥环中找不到配置 {name} 的密钥。</translation>
    </message>
    <message>
        <source>The OS keyring cannot be used ({reason}). Name an environment variable instead.</source>
        <translation>无法使用系统密钥环（{reason}）。请改用环境变量。</translation>
    </message>
    <message>
        <source>{file} is not UTF-8 text. Save it again as UTF-8.</source>
        <translation>{file} 不是 UTF-8 文本。请以 UTF-8 编码重新保存。</translation>
    </message>
    <message>
        <source>{file} is larger than {most} MB.</source>
        <translation>{file} 超过了 {most} MB。</translation>
    </message>
    <message>
        <source>{file} cannot be read: {reason}.</source>
        <translation>无法读取 {file}：{reason}。</translation>
    </message>
    <message>
        <source>There is no file {file} in {folder}.</source>
        <translation>{folder} 中没有文件 {file}。</translation>
    </message>
    <message>
        <source>{file} is outside the workspace, so it is not shown.</source>
        <translation>{file} 不在工作区内，因此不予显示。</translation>
    </message>
    <message>
        <source>{file} is neither text nor an image.</source>
        <translation>{file} 既不是文本也不是图片。</translation>
    </message>
    <message>
        <source>It uses your profile {name}.</source>
        <translation>它使用你的配置 {name}。</translation>
    </message>
    <message>
        <source>A secret was blanked on export: replace {word} in the file.</source>
        <translation>导出时隐去了一处机密：请替换文件中的 {word}。</translation>
    </message>
    <message>
        <source>It will not run like this. The workspace keeps its own command, or else gets one that only fails.</source>
        <translation>它不会这样运行。工作区会保留自己的命令；如果没有，则会得到一条总是失败的命令。</translation>
    </message>
    <message>
        <source>Its role: {role}</source>
        <translation>它的角色：{role}</translation>
    </message>
    <message>
        <source>This becomes the workspace&apos;s set-up command. It runs in every new worktree.</source>
        <translation>这将成为工作区的初始化命令，在每个新工作树中运行。</translation>
    </message>
    <message>
        <source>This becomes the workspace&apos;s check command. It runs before every merge.</source>
        <translation>这将成为工作区的检查命令，在每次合并前运行。</translation>
    </message>
    <message>
        <source>This becomes the workspace&apos;s run command. It runs when you press Run.</source>
        <translation>这将成为工作区的运行命令，在你按下“运行”时执行。</translation>
    </message>
    <message>
        <source>It sends this message in your name, again and again. A shell member runs it as a command.</source>
        <translation>它会以你的名义反复发送这条消息。Shell 成员会把它当作命令运行。</translation>
    </message>
    <message>
        <source>It is paused until you resume it.</source>
        <translation>它处于暂停状态，直到你恢复它。</translation>
    </message>
    <message>
        <source>Its CLI is defined as:</source>
        <translation>它的 CLI 定义如下：</translation>
    </message>
    <message>
        <source>This system has no sandbox. On Windows, a workspace in WSL that is opened over ssh has one.</source>
        <translation>此系统没有沙箱。在 Windows 上，通过 ssh 打开 WSL 中的工作区即可使用沙箱。</translation>
    </message>
    <message>
        <source>There is no sandbox, because bubblewrap is not installed. Install the package `bubblewrap`.</source>
        <translation>没有沙箱，因为未安装 bubblewrap。请安装软件包 `bubblewrap`。</translation>
    </message>
    <message>
        <source>There is no sandbox, because it does not start. A container must allow user namespaces for it.</source>
        <translation>没有沙箱，因为它无法启动。容器必须允许用户命名空间。</translation>
    </message>
    <message>
        <source>There is no sandbox, because a write that it should have denied went through.</source>
        <translation>没有沙箱，因为一次本应被拒绝的写入成功了。</translation>
    </message>
    <message>
        <source>An allowed write went through, and a denied one did not.</source>
        <translation>允许的写入成功了，禁止的写入被拦下了。</translation>
    </message>
    <message>
        <source>The check or a hook would run an agent&apos;s code with your own rights. To allow that in this workspace: golutra-py workspace set sandbox off</source>
        <translation>检查或钩子将以你本人的权限运行智能体的代码。要在此工作区允许这样做：golutra-py workspace set sandbox off</translation>
    </message>
    <message>
        <source>The sandbox denied {path}. To let this workspace&apos;s confined commands use it: {command}</source>
        <translation>沙箱拒绝了对 {path} 的访问。要让此工作区中受限的命令使用它：{command}</translation>
    </message>
    <message>
        <source>A member that works in {folder} cannot be confined, since that holds your home folder.</source>
        <translation>在 {folder} 中工作的成员无法被限制，因为其中包含你的主文件夹。</translation>
    </message>
    <message>
        <source>A shell member is your own, and is never confined.</source>
        <translation>Shell 成员属于你本人，从不受沙箱限制。</translation>
    </message>
    <message>
        <source>{path} cannot be allowed, since golutra-py keeps its own data there.</source>
        <translation>不能允许 {path}，因为 golutra-py 把自己的数据保存在那里。</translation>
    </message>
    <message>
        <source>{name} is confined, but its worktree is on {branch}, which is not its own branch.</source>
        <translation>{name} 受沙箱限制，但它的工作树位于 {branch}，这不是它自己的分支。</translation>
    </message>
    <message>
        <source>It works in a sandbox, where this machine has one.</source>
        <translation>如果这台机器有沙箱，它会在沙箱中工作。</translation>
    </message>
    <message>
        <source>It has your own rights, with no sandbox.</source>
        <translation>它拥有你本人的权限，不受沙箱限制。</translation>
    </message>
    <message>
        <source>Sandbox</source>
        <translation>沙箱</translation>
    </message>
    <message>
        <source>Shell for checks</source>
        <translation>检查所用的 Shell</translation>
    </message>
    <message>
        <source>Keychain</source>
        <translation>钥匙串</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Database</source>
        <translation>数据库</translation>
    </message>
    <message>
        <source>Data folder</source>
        <translation>数据文件夹</translation>
    </message>
    <message>
        <source>Settings folder</source>
        <translation>设置文件夹</translation>
    </message>
    <message>
        <source>Logs</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>The engine cannot open the keychain, so sign-ins and keys that are kept there fail. Stop the engine, and start it on that Mac&apos;s own desktop.</source>
        <translation>引擎无法打开钥匙串，因此保存在其中的登录和密钥无法使用。请停止引擎，再在那台 Mac 的桌面上启动它。</translation>
    </message>
    <message>
        <source>Not found. Install: {command}</source>
        <translation>未找到。安装命令：{command}</translation>
    </message>
    <message>
        <source>{version}, as tested, at {path}</source>
        <translation>{version}，与测试过的版本一致，位于 {path}</translation>
    </message>
    <message>
        <source>{version} at {path}; tested with {tested}</source>
        <translation>{version}，位于 {path}；测试过的版本是 {tested}</translation>
    </message>
</context>
<context>
    <name>EntryActions</name>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>忽略</translation>
    </message>
</context>
<context>
    <name>EntryBar</name>
    <message>
        <source>{name} waits for your answer.</source>
        <translation>{name} 在等你回答。</translation>
    </message>
    <message>
        <source>{name} needs you</source>
        <translation>{name} 需要你处理</translation>
    </message>
</context>
<context>
    <name>EntryRow</name>
    <message>
        <source>Review</source>
        <translation>审查</translation>
    </message>
    <message>
        <source>Open chat</source>
        <translation>打开聊天</translation>
    </message>
    <message>
        <source>Your answer</source>
        <translation>你的回答</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>since {time} ({age})</source>
        <translation>自 {time} 起（{age}）</translation>
    </message>
    <message>
        <source>Your answer to {name}</source>
        <translation>你给 {name} 的回答</translation>
    </message>
</context>
<context>
    <name>FallbackField</name>
    <message>
        <source>Nobody: it waits</source>
        <translation>不切换，等待重置</translation>
    </message>
    <message>
        <source>It takes that member&apos;s CLI and provider by itself, and gets no more rights.</source>
        <translation>它会自动改用该成员的 CLI 和服务商，权限不会扩大。</translation>
    </message>
    <message>
        <source>At a usage limit, go on as</source>
        <translation>达到限额时改用谁的账号</translation>
    </message>
</context>
<context>
    <name>FarLink</name>
    <message>
        <source>{host} asks you to sign in.</source>
        <translation>{host} 需要你登录。</translation>
    </message>
</context>
<context>
    <name>Fault</name>
    <message>
        <source>The window ran into a fault of its own.</source>
        <translation>窗口自身出现了故障。</translation>
    </message>
</context>
<context>
    <name>FileList</name>
    <message>
        <source>Files</source>
        <translation>文件</translation>
    </message>
</context>
<context>
    <name>FileTree</name>
    <message>
        <source>Changed files</source>
        <translation>改动的文件</translation>
    </message>
    <message>
        <source>Viewed</source>
        <translation>已查看</translation>
    </message>
    <message>
        <source>{folder} (outside the workspace)</source>
        <translation>{folder}（工作区之外）</translation>
    </message>
</context>
<context>
    <name>FileViewer</name>
    <message>
        <source>Files of that name</source>
        <translation>同名文件</translation>
    </message>
    <message>
        <source>The file&apos;s text</source>
        <translation>文件内容</translation>
    </message>
    <message>
        <source>Open in editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>Copy the path</source>
        <translation>复制路径</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>This image cannot be shown.</source>
        <translation>无法显示这张图片。</translation>
    </message>
    <message>
        <source>It has no line {line}.</source>
        <translation>该文件没有第 {line} 行。</translation>
    </message>
</context>
<context>
    <name>FindBar</name>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Find in terminal</source>
        <translation>在终端中查找</translation>
    </message>
    <message>
        <source>Match case</source>
        <translation>区分大小写</translation>
    </message>
    <message>
        <source>Regular expression</source>
        <translation>正则表达式</translation>
    </message>
    <message>
        <source>Search all open terminals</source>
        <translation>搜索所有已打开的终端</translation>
    </message>
    <message>
        <source>Older match (Enter)</source>
        <translation>上一个匹配（Enter）</translation>
    </message>
    <message>
        <source>Newer match (Shift+Enter)</source>
        <translation>下一个匹配（Shift+Enter）</translation>
    </message>
    <message>
        <source>Close find (Esc)</source>
        <translation>关闭查找（Esc）</translation>
    </message>
    <message>
        <source>Invalid pattern</source>
        <translation>表达式无效</translation>
    </message>
    <message>
        <source>Pattern too slow</source>
        <translation>表达式太慢</translation>
    </message>
    <message>
        <source>Find in the changes</source>
        <translation>在改动中查找</translation>
    </message>
    <message>
        <source>Previous match (Shift+Enter)</source>
        <translation>上一个匹配 (Shift+Enter)</translation>
    </message>
    <message>
        <source>Next match (Enter)</source>
        <translation>下一个匹配 (Enter)</translation>
    </message>
    <message>
        <source>{0} of {1}</source>
        <translation>第 {0} 个，共 {1} 个</translation>
    </message>
    <message>
        <source>No matches</source>
        <translation>无匹配</translation>
    </message>
    <message>
        <source>Searching…</source>
        <translation>正在搜索…</translation>
    </message>
</context>
<context>
    <name>Finding</name>
    <message>
        <source>Search messages for “{query}”</source>
        <translation>在消息中搜索“{query}”</translation>
    </message>
    <message>
        <source>Go to a conversation, or run an action</source>
        <translation>跳转到对话，或执行操作</translation>
    </message>
    <message>
        <source>Finds the messages of this workspace that hold every word.</source>
        <translation>查找此工作区中包含所有关键词的消息。</translation>
    </message>
    <message>
        <source>Search messages</source>
        <translation>搜索消息</translation>
    </message>
    <message>
        <source>Forward to</source>
        <translation>转发给</translation>
    </message>
    <message>
        <source>There is no other agent or channel yet.</source>
        <translation>还没有其他智能体或频道。</translation>
    </message>
    <message>
        <source>{count} unread</source>
        <translation>{count} 条未读</translation>
    </message>
    <message>
        <source>Switch workspace</source>
        <translation>切换工作区</translation>
    </message>
    <message>
        <source>The folder is gone. Locate it…</source>
        <translation>文件夹不见了，重新定位…</translation>
    </message>
    <message>
        <source>Task {id}</source>
        <translation>任务 {id}</translation>
    </message>
</context>
<context>
    <name>Findings</name>
    <message>
        <source>Set-up command…</source>
        <translation>初始化命令…</translation>
    </message>
    <message>
        <source>Take it into the task</source>
        <translation>纳入此任务</translation>
    </message>
    <message>
        <source>Edit and accept…</source>
        <translation>编辑并接受…</translation>
    </message>
    <message>
        <source>Ask for a change…</source>
        <translation>要求修改…</translation>
    </message>
    <message>
        <source>Open a pull request…</source>
        <translation>创建拉取请求…</translation>
    </message>
    <message>
        <source>Stop the check</source>
        <translation>停止检查</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>It passes the tests that {name} wrote.</source>
        <translation>它通过了 {name} 编写的测试。</translation>
    </message>
    <message>
        <source>It fails the tests that {name} wrote.</source>
        <translation>它未通过 {name} 编写的测试。</translation>
    </message>
    <message>
        <source>What {name} had made before this task is on the branch {branch}.</source>
        <translation>{name} 在此任务之前的改动位于分支 {branch}。</translation>
    </message>
    <message>
        <source>The commit is named after the task.</source>
        <translation>提交将以任务标题命名。</translation>
    </message>
    <message>
        <source>Commit message: {subject}</source>
        <translation>提交信息：{subject}</translation>
    </message>
    <message>
        <source>Answer {name}, who then goes on with the task</source>
        <translation>回复 {name}，它随后会继续任务</translation>
    </message>
    <message>
        <source>Accept the work of {name}</source>
        <translation>接受 {name} 的成果</translation>
    </message>
    <message>
        <source>Commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>Accept</source>
        <translation>接受</translation>
    </message>
</context>
<context>
    <name>FoldedDialog</name>
    <message>
        <source>Folded messages</source>
        <translation>已收起的消息</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>These are the first {count} of {all}.</source>
        <translation>共 {all} 条，这里是前 {count} 条。</translation>
    </message>
</context>
<context>
    <name>Forge</name>
    <message>
        <source>Pull request {number}</source>
        <translation>拉取请求 {number}</translation>
    </message>
    <message>
        <source>merged</source>
        <translation>已合并</translation>
    </message>
    <message>
        <source>closed</source>
        <translation>已关闭</translation>
    </message>
    <message>
        <source>may be out of date</source>
        <translation>可能已过时</translation>
    </message>
    <message>
        <source>checks are running</source>
        <translation>检查进行中</translation>
    </message>
    <message>
        <source>checks passed</source>
        <translation>检查已通过</translation>
    </message>
    <message>
        <source>checks failed</source>
        <translation>检查未通过</translation>
    </message>
    <message>
        <source>approved</source>
        <translation>已批准</translation>
    </message>
    <message>
        <source>waits for a review</source>
        <translation>等待评审</translation>
    </message>
    <message>
        <source>changes requested</source>
        <translation>被要求修改</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Passed</source>
        <translation>已通过</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Approved</source>
        <translation>已批准</translation>
    </message>
    <message>
        <source>Changes requested</source>
        <translation>要求修改</translation>
    </message>
</context>
<context>
    <name>ForgeDialog</name>
    <message>
        <source>The token must allow reading your account and issues, and writing to repositories.</source>
        <translation>令牌须能读取你的账户和议题，并能写入仓库。</translation>
    </message>
    <message>
        <source>Add a forge</source>
        <translation>添加代码托管平台</translation>
    </message>
    <message>
        <source>The system&apos;s keyring</source>
        <translation>系统钥匙串</translation>
    </message>
    <message>
        <source>An environment variable</source>
        <translation>环境变量</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>令牌</translation>
    </message>
    <message>
        <source>The variable&apos;s name</source>
        <translation>变量名</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Keep the token in</source>
        <translation>令牌保存在</translation>
    </message>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
</context>
<context>
    <name>ForgesDialog</name>
    <message>
        <source>Issues and pull requests are on a forge. A GitHub to which gh is signed in needs no adding.</source>
        <translation>议题和拉取请求位于代码托管平台上。gh 已登录的 GitHub 无需添加。</translation>
    </message>
    <message>
        <source>Forges</source>
        <translation>代码托管平台</translation>
    </message>
    <message>
        <source>Add a forge…</source>
        <translation>添加代码托管平台…</translation>
    </message>
    <message>
        <source>None yet.</source>
        <translation>还没有。</translation>
    </message>
    <message>
        <source>The system&apos;s keyring</source>
        <translation>系统钥匙串</translation>
    </message>
    <message>
        <source>Delete {name}</source>
        <translation>删除 {name}</translation>
    </message>
    <message>
        <source>Forget {address}?</source>
        <translation>移除 {address}？</translation>
    </message>
    <message>
        <source>Its token is removed from the keyring, and its pull requests can no longer be followed.</source>
        <translation>它的令牌会从钥匙串中删除，其拉取请求将无法继续跟踪。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
</context>
<context>
    <name>ForkDialog</name>
    <message>
        <source>A new member gets the conversation up to this reply, and a worktree with the files as they were then. {name} is not changed.</source>
        <translation>新成员将获得截至这条回复的对话，以及一个包含当时文件的工作树。{name} 不受影响。</translation>
    </message>
    <message>
        <source>Fork from here</source>
        <translation>从这里分叉</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Account</source>
        <translation>账号</translation>
    </message>
    <message>
        <source>Fork</source>
        <translation>分叉</translation>
    </message>
</context>
<context>
    <name>GaugeBar</name>
    <message>
        <source>Default model</source>
        <translation>默认模型</translation>
    </message>
    <message>
        <source>Model: {model}</source>
        <translation>模型：{model}</translation>
    </message>
    <message>
        <source>Default approvals</source>
        <translation>默认审批</translation>
    </message>
    <message>
        <source>Approvals: {mode}</source>
        <translation>审批：{mode}</translation>
    </message>
    <message>
        <source>{percent}% of context</source>
        <translation>上下文 {percent}%</translation>
    </message>
    <message>
        <source>Context: {used} of {size} tokens</source>
        <translation>上下文：{used} / {size} token</translation>
    </message>
    <message>
        <source>{used} in context</source>
        <translation>上下文 {used}</translation>
    </message>
    <message>
        <source>Context: {used} tokens</source>
        <translation>上下文：{used} token</translation>
    </message>
</context>
<context>
    <name>Header</name>
    <message>
        <source>In a sandbox: show what it can reach</source>
        <translation>在沙箱中：查看它能访问什么</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Open terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>Review the changes</source>
        <translation>审查改动</translation>
    </message>
    <message>
        <source>Conversation menu</source>
        <translation>对话菜单</translation>
    </message>
    <message>
        <source>In the background: {work}</source>
        <translation>后台运行：{work}</translation>
    </message>
    <message>
        <source>Stop all</source>
        <translation>全部停止</translation>
    </message>
    <message>
        <source>Messages go to {name}</source>
        <translation>消息发给 {name}</translation>
    </message>
    <message>
        <source>Messages go to those you mention</source>
        <translation>消息发给你提到的成员</translation>
    </message>
</context>
<context>
    <name>HostDialog</name>
    <message>
        <source>Open on another machine</source>
        <translation>在另一台机器上打开</translation>
    </message>
    <message>
        <source>Your team runs there, and keeps working when this computer sleeps.</source>
        <translation>团队在那台机器上运行，本机休眠时也会继续工作。</translation>
    </message>
    <message>
        <source>Host</source>
        <translation>主机</translation>
    </message>
    <message>
        <source>Hosts in your ssh configuration</source>
        <translation>ssh 配置中的主机</translation>
    </message>
    <message>
        <source>A host of your ssh configuration, or user@host:port</source>
        <translation>ssh 配置中的主机，或 user@host:port</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Your ssh configuration names no host. Any machine that ssh can reach will do.</source>
        <translation>ssh 配置中没有主机。ssh 能连上的机器都可以。</translation>
    </message>
    <message>
        <source>Your ssh configuration has no such host. It may still work.</source>
        <translation>ssh 配置中没有这台主机，但仍可以尝试连接。</translation>
    </message>
    <message>
        <source>Type a host, or pick one.</source>
        <translation>请输入或选择一台主机。</translation>
    </message>
    <message>
        <source>Connecting to {host}…</source>
        <translation>正在连接 {host}…</translation>
    </message>
    <message>
        <source>Open a project folder</source>
        <translation>打开项目文件夹</translation>
    </message>
</context>
<context>
    <name>InstallDialog</name>
    <message>
        <source>Stopping the old engine…</source>
        <translation>正在停止旧引擎…</translation>
    </message>
    <message>
        <source>Connecting to {host}…</source>
        <translation>正在连接 {host}…</translation>
    </message>
    <message>
        <source>Install golutra-py on {host}?</source>
        <translation>在 {host} 上安装 golutra-py？</translation>
    </message>
    <message>
        <source>It is not there yet. Version {ours} goes into ~/.local/share/golutra-py, and needs no root rights. The agent CLIs are not part of it.</source>
        <translation>那里还没有安装。{ours} 版将安装到 ~/.local/share/golutra-py，不需要 root 权限。其中不包含各智能体的 CLI。</translation>
    </message>
    <message>
        <source>Install</source>
        <translation>安装</translation>
    </message>
    <message>
        <source>Upgrade golutra-py on {host}?</source>
        <translation>升级 {host} 上的 golutra-py？</translation>
    </message>
    <message>
        <source>It has version {theirs}, which is too old for this window&apos;s {ours}. Members that run there keep working during the upgrade.</source>
        <translation>那里的版本是 {theirs}，对本窗口的 {ours} 来说太旧。升级期间，那里的成员会继续工作。</translation>
    </message>
    <message>
        <source>Upgrade</source>
        <translation>升级</translation>
    </message>
    <message>
        <source>Restart the engine on {host}?</source>
        <translation>重启 {host} 上的引擎？</translation>
    </message>
    <message>
        <source>The engine of version {theirs} still runs there, and this window cannot use it. Restarting it interrupts the turns under way. Members keep their memory.</source>
        <translation>那里仍在运行 {theirs} 版的引擎，本窗口无法使用它。重启会中断正在进行的回合，成员的记忆会保留。</translation>
    </message>
    <message>
        <source>Restart the engine</source>
        <translation>重启引擎</translation>
    </message>
</context>
<context>
    <name>InstallHint</name>
    <message>
        <source>Copy the command that installs {cli}</source>
        <translation>复制 {cli} 的安装命令</translation>
    </message>
</context>
<context>
    <name>IssuePicker</name>
    <message>
        <source>Start from an issue or a pull request</source>
        <translation>从议题或拉取请求开始</translation>
    </message>
    <message>
        <source>Words of a title, a number or an address</source>
        <translation>标题中的词、编号或地址</translation>
    </message>
    <message>
        <source>Open issues and pull requests</source>
        <translation>未关闭的议题和拉取请求</translation>
    </message>
    <message>
        <source>Forges…</source>
        <translation>代码托管平台…</translation>
    </message>
    <message>
        <source>Choose</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>pull request by {name}</source>
        <translation>{name} 的拉取请求</translation>
    </message>
    <message>
        <source>by {name}</source>
        <translation>来自 {name}</translation>
    </message>
</context>
<context>
    <name>LastWords</name>
    <message>
        <source>The agent&apos;s last words</source>
        <translation>智能体最后的话</translation>
    </message>
</context>
<context>
    <name>Leaving</name>
    <message>
        <source>They go on working, and using your plan, after the window closes. Open golutra-py again to see their replies. You will not be told this again.</source>
        <translation>窗口关闭后，它们会继续工作，也会继续消耗你的套餐额度。再次打开 golutra-py 即可查看回复。此提示只显示一次。</translation>
    </message>
    <message>
        <source>Your members keep running</source>
        <translation>成员会继续运行</translation>
    </message>
    <message>
        <source>Quit and stop members</source>
        <translation>退出并停止成员</translation>
    </message>
    <message>
        <source>Quit and stop members on {host}</source>
        <translation>退出并停止 {host} 上的成员</translation>
    </message>
    <message>
        <source>Keep them running</source>
        <translation>让它们继续运行</translation>
    </message>
</context>
<context>
    <name>Link</name>
    <message>
        <source>The engine&apos;s answers could not be read.</source>
        <translation>无法解析引擎的响应。</translation>
    </message>
</context>
<context>
    <name>ListPage</name>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>The list could not be read.</source>
        <translation>无法读取列表。</translation>
    </message>
</context>
<context>
    <name>MachinePage</name>
    <message>
        <source>Opening {name}…</source>
        <translation>正在打开 {name}…</translation>
    </message>
    <message>
        <source>{name} cannot be opened yet.</source>
        <translation>暂时无法打开 {name}。</translation>
    </message>
</context>
<context>
    <name>Marks</name>
    <message>
        <source>Connecting…</source>
        <translation>正在连接…</translation>
    </message>
    <message>
        <source>Engine stopped</source>
        <translation>引擎已停止</translation>
    </message>
    <message>
        <source>Engine not started</source>
        <translation>引擎未启动</translation>
    </message>
    <message>
        <source>Unreachable</source>
        <translation>无法连接</translation>
    </message>
    <message>
        <source>Sign-in needed</source>
        <translation>需要登录</translation>
    </message>
    <message>
        <source>Not installed</source>
        <translation>未安装</translation>
    </message>
    <message>
        <source>Upgrade needed</source>
        <translation>需要升级</translation>
    </message>
    <message>
        <source>{count} waiting for you</source>
        <translation>{count} 项等你处理</translation>
    </message>
    <message>
        <source>{count} working</source>
        <translation>{count} 位工作中</translation>
    </message>
    <message>
        <source>{count} unread</source>
        <translation>{count} 条未读</translation>
    </message>
</context>
<context>
    <name>MemberCommands</name>
    <message>
        <source>Open the chat with a member first.</source>
        <translation>请先打开与某位成员的私聊。</translation>
    </message>
    <message>
        <source>Open terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>Interrupt</source>
        <translation>中断</translation>
    </message>
    <message>
        <source>Turn off do not disturb</source>
        <translation>关闭免打扰</translation>
    </message>
    <message>
        <source>Do not disturb</source>
        <translation>免打扰</translation>
    </message>
    <message>
        <source>Open in editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>Copy path</source>
        <translation>复制路径</translation>
    </message>
    <message>
        <source>Edit…</source>
        <translation>编辑…</translation>
    </message>
    <message>
        <source>What it can reach…</source>
        <translation>它能访问什么…</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Duplicate…</source>
        <translation>创建副本…</translation>
    </message>
    <message>
        <source>Restart</source>
        <translation>重启</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Restart without memory…</source>
        <translation>清除记忆并重启…</translation>
    </message>
    <message>
        <source>Sleep until the next message</source>
        <translation>休眠到下一条消息</translation>
    </message>
    <message>
        <source>Stop member</source>
        <translation>停止成员</translation>
    </message>
    <message>
        <source>Its program is stopped and your chat with it is deleted. Your files stay.</source>
        <translation>它的程序会被停止，你和它的聊天会被删除。你的文件不受影响。</translation>
    </message>
    <message>
        <source>Its worktree is kept, because it holds work that is not merged.</source>
        <translation>它的工作树中有未合并的改动，因此予以保留。</translation>
    </message>
    <message>
        <source>Its work is merged. Its worktree is kept for these ignored files, which git lacks:</source>
        <translation>它的改动已合并。以下被忽略的文件在 git 中没有副本，因此保留它的工作树：</translation>
    </message>
    <message>
        <source>Its work is merged, so its worktree is deleted.</source>
        <translation>它的改动已合并，因此工作树将被删除。</translation>
    </message>
    <message>
        <source>Delete the worktree with these files</source>
        <translation>删除工作树及这些文件</translation>
    </message>
    <message>
        <source>Remove {name}?</source>
        <translation>移除 {name}？</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>{name} keeps its old settings until it restarts.</source>
        <translation>{name} 重启后才会使用新设置。</translation>
    </message>
    <message>
        <source>Rename {name}</source>
        <translation>重命名 {name}</translation>
    </message>
    <message>
        <source>Rename</source>
        <translation>重命名</translation>
    </message>
    <message>
        <source>Duplicate {name}</source>
        <translation>创建 {name} 的副本</translation>
    </message>
    <message>
        <source>Duplicate</source>
        <translation>创建副本</translation>
    </message>
    <message>
        <source>Restart {name} without memory?</source>
        <translation>清除 {name} 的记忆并重启？</translation>
    </message>
    <message>
        <source>It forgets everything that was said so far. Its role and your chat with it stay.</source>
        <translation>它会忘记之前的所有对话。它的角色和你们的聊天记录会保留。</translation>
    </message>
</context>
<context>
    <name>MemberDialog</name>
    <message>
        <source>Edit {name}</source>
        <translation>编辑 {name}</translation>
    </message>
    <message>
        <source>Add a member</source>
        <translation>添加成员</translation>
    </message>
    <message>
        <source>It runs in this folder, with your own sign-in and settings.</source>
        <translation>它在此文件夹中运行，使用你自己的登录信息和设置。</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Add member</source>
        <translation>添加成员</translation>
    </message>
    <message>
        <source>Looking for installed CLIs…</source>
        <translation>正在查找已安装的 CLI…</translation>
    </message>
    <message>
        <source>Check again</source>
        <translation>重新检查</translation>
    </message>
    <message>
        <source>Not installed</source>
        <translation>未安装</translation>
    </message>
    <message>
        <source>Another CLI, from a TOML file…</source>
        <translation>从 TOML 文件添加其他 CLI…</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>可选</translation>
    </message>
    <message>
        <source>Emoji</source>
        <translation>表情</translation>
    </message>
    <message>
        <source>What it is here to do</source>
        <translation>它负责做什么</translation>
    </message>
    <message>
        <source>Role</source>
        <translation>角色</translation>
    </message>
    <message>
        <source>Work in a git worktree, on a branch of its own</source>
        <translation>在独立分支的 git 工作树中工作</translation>
    </message>
    <message>
        <source>Give it the team and terminal tools…</source>
        <translation>为它启用团队和终端工具…</translation>
    </message>
    <message>
        <source>A shell runs each message that you send it as a command, and replies with the output. Agents cannot send it anything.</source>
        <translation>Shell 会把你发来的每条消息当作命令运行，并回复输出。智能体无法向它发送任何内容。</translation>
    </message>
    <message>
        <source>CLI</source>
        <translation>CLI</translation>
    </message>
    <message>
        <source>Provider</source>
        <translation>服务商</translation>
    </message>
    <message>
        <source>It moves there with its conversation, once its turn has ended.</source>
        <translation>当前回合结束后，它会带着对话转过去。</translation>
    </message>
    <message>
        <source>Approvals</source>
        <translation>授权方式</translation>
    </message>
    <message>
        <source>Extra arguments</source>
        <translation>附加参数</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Avatar</source>
        <translation>头像</translation>
    </message>
    <message>
        <source>Choose a CLI file</source>
        <translation>选择 CLI 文件</translation>
    </message>
    <message>
        <source>The CLI&apos;s own</source>
        <translation>CLI 默认</translation>
    </message>
    <message>
        <source>Provider profiles…</source>
        <translation>服务商配置…</translation>
    </message>
    <message>
        <source>{cli} takes tools only from its own configuration. This links the golutra-py extension there, for every use of {cli} under your account. Members get the tools at their next start. Chat and hand-offs work without them.</source>
        <translation>{cli} 只从它自己的配置中加载工具。此操作会把 golutra-py 扩展链接到该配置，对你账户下的所有 {cli} 生效。成员下次启动时获得这些工具。没有它们，聊天和转交也能正常使用。</translation>
    </message>
    <message>
        <source>Change the configuration of {cli}?</source>
        <translation>修改 {cli} 的配置？</translation>
    </message>
    <message>
        <source>Link the tools</source>
        <translation>链接工具</translation>
    </message>
    <message>
        <source>The extra arguments have an open quote or end in a backslash.</source>
        <translation>附加参数中有未闭合的引号，或以反斜杠结尾。</translation>
    </message>
</context>
<context>
    <name>Menus</name>
    <message>
        <source>Team</source>
        <translation>团队</translation>
    </message>
    <message>
        <source>Go</source>
        <translation>前往</translation>
    </message>
    <message>
        <source>View</source>
        <translation>视图</translation>
    </message>
    <message>
        <source>Help</source>
        <translation>帮助</translation>
    </message>
    <message>
        <source>File</source>
        <translation>文件</translation>
    </message>
</context>
<context>
    <name>MergeCommands</name>
    <message>
        <source>Pushed: {address}</source>
        <translation>已推送：{address}</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Show</source>
        <translation>查看</translation>
    </message>
</context>
<context>
    <name>MergeDialog</name>
    <message>
        <source>Merge {name}&apos;s work</source>
        <translation>合并 {name} 的改动</translation>
    </message>
    <message>
        <source>Commit {name}&apos;s work</source>
        <translation>提交 {name} 的改动</translation>
    </message>
    <message>
        <source>Back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Stop</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Send to {name}</source>
        <translation>发送给 {name}</translation>
    </message>
    <message>
        <source>Show it as it is now</source>
        <translation>显示当前内容</translation>
    </message>
    <message>
        <source>Set-up command…</source>
        <translation>初始化命令…</translation>
    </message>
    <message>
        <source>Sandbox…</source>
        <translation>沙箱…</translation>
    </message>
    <message>
        <source>Have {name} rewrite it</source>
        <translation>让 {name} 重写</translation>
    </message>
    <message>
        <source>Merge</source>
        <translation>合并</translation>
    </message>
    <message>
        <source>Commit</source>
        <translation>提交</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Go on in the background</source>
        <translation>在后台继续</translation>
    </message>
    <message>
        <source>This cannot go on without your answer. If you agree, it is tried again.</source>
        <translation>需要你回答后才能继续。你同意后会自动重试。</translation>
    </message>
    <message>
        <source>Looking for changes…</source>
        <translation>正在查找改动…</translation>
    </message>
    <message>
        <source>{branch} already has all of this work.</source>
        <translation>{branch} 已包含全部改动。</translation>
    </message>
    <message>
        <source>There is nothing to merge.</source>
        <translation>没有需要合并的改动。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Open a pull request…</source>
        <translation>创建拉取请求…</translation>
    </message>
    <message>
        <source>Push the branch</source>
        <translation>推送分支</translation>
    </message>
    <message>
        <source>The ticked files are committed to {target}. At first, those are the ones that {name} changed.</source>
        <translation>勾选的文件将提交到 {target}。默认勾选 {name} 改动过的文件。</translation>
    </message>
    <message>
        <source>This work has no branch to go to yet. Choose one.</source>
        <translation>这些成果还没有目标分支，请选择一个。</translation>
    </message>
    <message>
        <source>This work was made for {own}. Only its own changes go into {target}, and nothing else of {own}.</source>
        <translation>这些成果原本是为 {own} 准备的。只有它自己的改动会进入 {target}，不含 {own} 的其他内容。</translation>
    </message>
    <message>
        <source>Its committed and uncommitted changes go into {target}. Your own uncommitted work stays.</source>
        <translation>它已提交和未提交的改动都将并入 {target}。你自己未提交的改动保持不变。</translation>
    </message>
</context>
<context>
    <name>MergeForm</name>
    <message>
        <source>Squash into one commit</source>
        <translation>压缩为一次提交</translation>
    </message>
    <message>
        <source>Commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>Into the branch</source>
        <translation>合并到分支</translation>
    </message>
    <message>
        <source>Have {name} write it</source>
        <translation>让 {name} 来写</translation>
    </message>
    <message>
        <source>Commit them…</source>
        <translation>提交它们…</translation>
    </message>
    <message>
        <source>Choose a branch…</source>
        <translation>选择分支…</translation>
    </message>
    <message>
        <source>Must pass first: {command}</source>
        <translation>须先通过：{command}</translation>
    </message>
    <message>
        <source>No check runs before the merge.</source>
        <translation>合并前不运行检查。</translation>
    </message>
    <message>
        <source>Change…</source>
        <translation>更改…</translation>
    </message>
    <message>
        <source>Set one…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Your own uncommitted changes to {files} will stop this merge.</source>
        <translation>你对 {files} 的未提交改动会阻止这次合并。</translation>
    </message>
    <message>
        <source>{name} is writing a message. You can type your own instead.</source>
        <translation>{name} 正在撰写提交信息。你也可以自己输入。</translation>
    </message>
    <message>
        <source>{name} gave none.</source>
        <translation>{name} 没有给出提交信息。</translation>
    </message>
</context>
<context>
    <name>Merging</name>
    <message>
        <source>The check is silent, and may be waiting for a key.</source>
        <translation>检查没有输出，可能正在等待按键。</translation>
    </message>
    <message>
        <source>Running the check…</source>
        <translation>正在运行检查…</translation>
    </message>
    <message>
        <source>Pushing…</source>
        <translation>正在推送…</translation>
    </message>
    <message>
        <source>Waiting for {name}&apos;s turn to end…</source>
        <translation>正在等待 {name} 的本轮结束…</translation>
    </message>
    <message>
        <source>Waiting for other merges…</source>
        <translation>正在等待其他合并…</translation>
    </message>
    <message>
        <source>Updating…</source>
        <translation>正在更新…</translation>
    </message>
    <message>
        <source>Committing…</source>
        <translation>正在提交…</translation>
    </message>
    <message>
        <source>Merging…</source>
        <translation>正在合并…</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
</context>
<context>
    <name>Mirror</name>
    <message>
        <source>Shell</source>
        <translation>Shell</translation>
    </message>
</context>
<context>
    <name>ModelBox</name>
    <message>
        <source>Asking for the models…</source>
        <translation>正在获取模型列表…</translation>
    </message>
</context>
<context>
    <name>ModelControls</name>
    <message>
        <source>The CLI&apos;s own choice</source>
        <translation>由 CLI 自行选择</translation>
    </message>
    <message>
        <source>Effort</source>
        <translation>推理强度</translation>
    </message>
    <message>
        <source>How hard the model reasons</source>
        <translation>模型推理的深入程度</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Default</source>
        <translation>默认</translation>
    </message>
</context>
<context>
    <name>ModelDialog</name>
    <message>
        <source>Model and approvals of {name}</source>
        <translation>{name} 的模型与审批</translation>
    </message>
    <message>
        <source>It restarts as soon as it is idle, and keeps its memory. A turn under way keeps the old settings.</source>
        <translation>它一空闲就会重启，并保留记忆。进行中的回合仍使用原来的设置。</translation>
    </message>
    <message>
        <source>Approvals</source>
        <translation>授权方式</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
</context>
<context>
    <name>NeedsYouPage</name>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Nobody is waiting for you.</source>
        <translation>没有人在等你。</translation>
    </message>
    <message>
        <source>Not listed, since it cannot be reached: {hosts}</source>
        <translation>因无法连接而未列出：{hosts}</translation>
    </message>
</context>
<context>
    <name>NoticeBar</name>
    <message>
        <source>Dismiss</source>
        <translation>关闭提示</translation>
    </message>
</context>
<context>
    <name>OverviewPage</name>
    <message>
        <source>All members</source>
        <translation>全部成员</translation>
    </message>
    <message>
        <source>Members: {members} · Working: {working} · Memory: {memory}</source>
        <translation>成员：{members} · 工作中：{working} · 内存：{memory}</translation>
    </message>
    <message>
        <source>No workspace has a member yet.</source>
        <translation>所有工作区都还没有成员。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>The members could not be read.</source>
        <translation>无法读取成员。</translation>
    </message>
</context>
<context>
    <name>OwnEditsDialog</name>
    <message>
        <source>These files are committed to {branch}. Your other changes stay as they are.</source>
        <translation>这些文件将提交到 {branch}。你的其他改动保持不变。</translation>
    </message>
    <message>
        <source>Commit your own changes</source>
        <translation>提交你自己的改动</translation>
    </message>
    <message>
        <source>Commit message</source>
        <translation>提交说明</translation>
    </message>
    <message>
        <source>Commit</source>
        <translation>提交</translation>
    </message>
</context>
<context>
    <name>PanelHeader</name>
    <message>
        <source>Open terminals</source>
        <translation>已打开的终端</translation>
    </message>
    <message>
        <source>One terminal</source>
        <translation>单个终端</translation>
    </message>
    <message>
        <source>Two terminals</source>
        <translation>两个终端</translation>
    </message>
    <message>
        <source>Four terminals</source>
        <translation>四个终端</translation>
    </message>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Move to its own window</source>
        <translation>移到独立窗口</translation>
    </message>
    <message>
        <source>Hide terminals</source>
        <translation>隐藏终端</translation>
    </message>
    <message>
        <source>Close tab (the program keeps running)</source>
        <translation>关闭标签页（程序继续运行）</translation>
    </message>
</context>
<context>
    <name>PathPicker</name>
    <message>
        <source>On {host}</source>
        <translation>位于 {host}</translation>
    </message>
    <message>
        <source>Path</source>
        <translation>路径</translation>
    </message>
    <message>
        <source>In this folder</source>
        <translation>此文件夹中的内容</translation>
    </message>
    <message>
        <source>Go to the folder above</source>
        <translation>转到上一级文件夹</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Choose</source>
        <translation>选择</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>Only {most} entries are listed. Any other can be typed.</source>
        <translation>只列出了 {most} 项，其余的可以直接输入。</translation>
    </message>
    <message>
        <source>Nothing here has that name.</source>
        <translation>这里没有这个名称。</translation>
    </message>
    <message>
        <source>Nothing to list.</source>
        <translation>没有可列出的内容。</translation>
    </message>
    <message>
        <source>{path} is not a file.</source>
        <translation>{path} 不是文件。</translation>
    </message>
    <message>
        <source>Replace</source>
        <translation>替换</translation>
    </message>
    <message>
        <source>{name} exists already.</source>
        <translation>{name} 已存在。</translation>
    </message>
</context>
<context>
    <name>PhoneDialog</name>
    <message>
        <source>Pair a phone with {host}</source>
        <translation>将手机与 {host} 配对</translation>
    </message>
    <message>
        <source>Pair a phone</source>
        <translation>配对手机</translation>
    </message>
    <message>
        <source>A paired phone can answer what needs you, write to your agents and accept tasks. It cannot open a terminal or change settings.</source>
        <translation>配对后的手机可以处理待办事项、给智能体发消息和接受任务，但不能打开终端或更改设置。</translation>
    </message>
    <message>
        <source>The code appears here.</source>
        <translation>二维码会显示在这里。</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>Choose a port</source>
        <translation>选定端口</translation>
    </message>
    <message>
        <source>1. The page&apos;s port</source>
        <translation>1. 页面的端口</translation>
    </message>
    <message>
        <source>The command to run</source>
        <translation>要运行的命令</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copy the command</source>
        <translation>复制命令</translation>
    </message>
    <message>
        <source>Run this on {host}, or point any tunnel or reverse proxy with TLS at that port there.</source>
        <translation>在 {host} 上运行此命令，或在那里把带 TLS 的隧道或反向代理指向该端口。</translation>
    </message>
    <message>
        <source>Run this in a terminal, or point any tunnel or reverse proxy with TLS at that port.</source>
        <translation>在终端运行此命令，或把带 TLS 的隧道或反向代理指向该端口。</translation>
    </message>
    <message>
        <source>2. Give it an https address</source>
        <translation>2. 为它提供 https 地址</translation>
    </message>
    <message>
        <source>The https address</source>
        <translation>https 地址</translation>
    </message>
    <message>
        <source>Make a code</source>
        <translation>生成二维码</translation>
    </message>
    <message>
        <source>3. Enter the address that this gives</source>
        <translation>3. 填入得到的地址</translation>
    </message>
    <message>
        <source>QR code of the pairing link</source>
        <translation>配对链接的二维码</translation>
    </message>
    <message>
        <source>Copy the link</source>
        <translation>复制链接</translation>
    </message>
    <message>
        <source>4. Scan it with the phone</source>
        <translation>4. 用手机扫描</translation>
    </message>
    <message>
        <source>{name} is paired.</source>
        <translation>{name} 已配对。</translation>
    </message>
    <message>
        <source>The page is off. It will listen on loopback only, on a port that lasts.</source>
        <translation>页面尚未开启。开启后它只监听本机回环地址，端口固定不变。</translation>
    </message>
    <message>
        <source>The page listens on 127.0.0.1:{port}.</source>
        <translation>页面正在监听 127.0.0.1:{port}。</translation>
    </message>
    <message>
        <source>The page is off. With a code, it will listen on 127.0.0.1:{port}.</source>
        <translation>页面尚未开启。生成二维码后，它会监听 127.0.0.1:{port}。</translation>
    </message>
    <message>
        <source>Make a new code</source>
        <translation>重新生成</translation>
    </message>
    <message>
        <source>The code has expired. Make a new one.</source>
        <translation>二维码已过期。请重新生成。</translation>
    </message>
    <message>
        <source>It works once. Time left: {time}</source>
        <translation>仅可使用一次。剩余时间：{time}</translation>
    </message>
    <message>
        <source>Revoke {name}?</source>
        <translation>撤销 {name}？</translation>
    </message>
    <message>
        <source>It is shut out at once. With the last device, the page is turned off.</source>
        <translation>它会立即失去访问权限。撤销最后一台设备后，页面会关闭。</translation>
    </message>
    <message>
        <source>Revoke</source>
        <translation>撤销</translation>
    </message>
</context>
<context>
    <name>Picker</name>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配的结果。</translation>
    </message>
</context>
<context>
    <name>Pointer</name>
    <message>
        <source>⌘-click to open</source>
        <translation>按住 ⌘ 点击打开</translation>
    </message>
    <message>
        <source>Ctrl+click to open</source>
        <translation>按住 Ctrl 点击打开</translation>
    </message>
</context>
<context>
    <name>ProfileDialog</name>
    <message>
        <source>New profile</source>
        <translation>新建配置</translation>
    </message>
    <message>
        <source>This profile and its key are kept on {host}.</source>
        <translation>此配置及其密钥保存在 {host} 上。</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>可选</translation>
    </message>
    <message>
        <source>The system&apos;s keyring</source>
        <translation>系统密钥环</translation>
    </message>
    <message>
        <source>An environment variable</source>
        <translation>环境变量</translation>
    </message>
    <message>
        <source>No key</source>
        <translation>无需密钥</translation>
    </message>
    <message>
        <source>Key</source>
        <translation>密钥</translation>
    </message>
    <message>
        <source>The variable&apos;s name</source>
        <translation>变量名</translation>
    </message>
    <message>
        <source>Sign in to another account, in a configuration of its own</source>
        <translation>使用独立的 CLI 配置，登录另一个账号</translation>
    </message>
    <message>
        <source>The CLI starts with no settings there, and asks you to sign in.</source>
        <translation>CLI 在那里以空白设置启动，并会请你登录。</translation>
    </message>
    <message>
        <source>For</source>
        <translation>适用于</translation>
    </message>
    <message>
        <source>Start from</source>
        <translation>预设</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
    <message>
        <source>Endpoint</source>
        <translation>接口地址</translation>
    </message>
    <message>
        <source>Keep the key in</source>
        <translation>密钥保存位置</translation>
    </message>
    <message>
        <source>Context, in tokens</source>
        <translation>上下文（token 数）</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Unchanged</source>
        <translation>保持不变</translation>
    </message>
    <message>
        <source>Nothing</source>
        <translation>无</translation>
    </message>
    <message>
        <source>{count}, from the endpoint</source>
        <translation>{count}，来自端点</translation>
    </message>
    <message>
        <source>There already is a profile with that name.</source>
        <translation>已有同名的配置。</translation>
    </message>
    <message>
        <source>The context is a number of at least {least} tokens.</source>
        <translation>上下文大小应为不小于 {least} 的数字。</translation>
    </message>
    <message>
        <source>The endpoint is an http or https address, with no key in it.</source>
        <translation>接口地址必须是 http 或 https 地址，且不能包含密钥。</translation>
    </message>
    <message>
        <source>Give the variable&apos;s name, such as MY_API_KEY, and not the key.</source>
        <translation>请填写变量名（如 MY_API_KEY），而不是密钥本身。</translation>
    </message>
</context>
<context>
    <name>ProfilesDialog</name>
    <message>
        <source>A profile gives one member another endpoint, model and key, or another sign-in.</source>
        <translation>配置可让某个成员使用另一个接口地址、模型和密钥，或登录另一个账号。</translation>
    </message>
    <message>
        <source>Provider profiles</source>
        <translation>服务商配置</translation>
    </message>
    <message>
        <source>New profile…</source>
        <translation>新建配置…</translation>
    </message>
    <message>
        <source>None yet. Every member uses its CLI&apos;s own sign-in.</source>
        <translation>还没有配置。所有成员都使用各自 CLI 的登录信息。</translation>
    </message>
    <message>
        <source>its own sign-in</source>
        <translation>独立登录</translation>
    </message>
    <message>
        <source>Edit {name}</source>
        <translation>编辑 {name}</translation>
    </message>
    <message>
        <source>Delete {name}</source>
        <translation>删除 {name}</translation>
    </message>
    <message>
        <source>Delete the profile {name}?</source>
        <translation>删除配置 {name}？</translation>
    </message>
    <message>
        <source>Its key is removed from the keyring too.</source>
        <translation>它的密钥也会从密钥环中删除。</translation>
    </message>
    <message>
        <source>Its configuration folder stays, with the sign-in.</source>
        <translation>它的配置文件夹和登录信息会保留。</translation>
    </message>
    <message>
        <source>Delete</source>
        <translation>删除</translation>
    </message>
</context>
<context>
    <name>PullRequestDialog</name>
    <message>
        <source>Open a pull request</source>
        <translation>创建拉取请求</translation>
    </message>
    <message>
        <source>The agent is writing the description…</source>
        <translation>智能体正在撰写描述…</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>Into the branch</source>
        <translation>目标分支</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Push and open</source>
        <translation>推送并创建</translation>
    </message>
    <message>
        <source>Added at the end: {text}</source>
        <translation>末尾会附上：{text}</translation>
    </message>
    <message>
        <source>The checked work goes to {repository}, on a branch of its own.</source>
        <translation>通过检查的工作会推送到 {repository} 的独立分支上。</translation>
    </message>
    <message>
        <source>It is checked and pushed. That goes on if you close this.</source>
        <translation>正在检查并推送。关闭此窗口后仍会继续。</translation>
    </message>
    <message>
        <source>Task {id} is in pull request {number}.</source>
        <translation>任务 {id} 已在拉取请求 {number} 中。</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>It has gone back to its member.</source>
        <translation>它已退回给成员。</translation>
    </message>
    <message>
        <source>Task {id} is not pushed yet. {reason}</source>
        <translation>任务 {id} 尚未推送。{reason}</translation>
    </message>
</context>
<context>
    <name>PullRequestPane</name>
    <message>
        <source>Pull request</source>
        <translation>拉取请求</translation>
    </message>
    <message>
        <source>Look for news</source>
        <translation>查看新动态</translation>
    </message>
    <message>
        <source>Open in the browser</source>
        <translation>在浏览器中打开</translation>
    </message>
    <message>
        <source>Comments</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>Dismiss all</source>
        <translation>全部忽略</translation>
    </message>
    <message>
        <source>Send all</source>
        <translation>全部发送</translation>
    </message>
    <message>
        <source>Send to the agent</source>
        <translation>发送给智能体</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>忽略</translation>
    </message>
    <message>
        <source>Checks</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Reviews</source>
        <translation>评审</translation>
    </message>
    <message>
        <source>{commit}, an earlier commit</source>
        <translation>{commit}，较早的提交</translation>
    </message>
    <message>
        <source>A bot&apos;s, and the budget is spent</source>
        <translation>来自机器人，预算已用完</translation>
    </message>
    <message>
        <source>Not known to have write access</source>
        <translation>未确认有写入权限</translation>
    </message>
    <message>
        <source>Goes to the agent next</source>
        <translation>即将发送给智能体</translation>
    </message>
    <message>
        <source>Not sent</source>
        <translation>未发送</translation>
    </message>
    <message>
        <source>Sent</source>
        <translation>已发送</translation>
    </message>
    <message>
        <source>Dismissed</source>
        <translation>已忽略</translation>
    </message>
</context>
<context>
    <name>QFileDialog</name>
    <message>
        <source>&amp;Look in:</source>
        <translation>位置(&amp;L)：</translation>
    </message>
    <message>
        <source>Files of &amp;type:</source>
        <translation>文件类型(&amp;T)：</translation>
    </message>
</context>
<context>
    <name>QuestionCard</name>
    <message>
        <source>Open terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>Continue with…</source>
        <translation>换账号继续…</translation>
    </message>
    <message>
        <source>Question {number} of {count}</source>
        <translation>第 {number} 个问题，共 {count} 个</translation>
    </message>
    <message>
        <source>{name} needs you</source>
        <translation>{name} 需要你处理</translation>
    </message>
    <message>
        <source>({count} more waiting)</source>
        <translation>（另有 {count} 个在等待）</translation>
    </message>
    <message>
        <source>{keys}, then a number</source>
        <translation>先按 {keys}，再按数字</translation>
    </message>
</context>
<context>
    <name>QuestionDialog</name>
    <message>
        <source>Connect to {host}?</source>
        <translation>连接到 {host}？</translation>
    </message>
    <message>
        <source>Go on only if what ssh shows is what you expect of that machine.</source>
        <translation>请确认 ssh 显示的内容与那台机器相符，再继续。</translation>
    </message>
    <message>
        <source>Sign in to {host}</source>
        <translation>登录 {host}</translation>
    </message>
    <message>
        <source>Your answer goes to ssh, and is not stored.</source>
        <translation>你的输入只交给 ssh，不会被保存。</translation>
    </message>
    <message>
        <source>Sign in</source>
        <translation>登录</translation>
    </message>
    <message>
        <source>Yes, connect</source>
        <translation>确认连接</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
</context>
<context>
    <name>Rail</name>
    <message>
        <source>Workspaces</source>
        <translation>工作区</translation>
    </message>
    <message>
        <source>Add a workspace</source>
        <translation>添加工作区</translation>
    </message>
    <message>
        <source>All members</source>
        <translation>全部成员</translation>
    </message>
    <message>
        <source>Reconnect</source>
        <translation>重新连接</translation>
    </message>
    <message>
        <source>Take off this list</source>
        <translation>从列表中移除</translation>
    </message>
</context>
<context>
    <name>ReachDialog</name>
    <message>
        <source>{name} works in a sandbox</source>
        <translation>{name} 在沙箱中工作</translation>
    </message>
    <message>
        <source>The network stays open, so it can send anything that it can read.</source>
        <translation>网络不受限制，因此它能读到的内容都可能被发送出去。</translation>
    </message>
    <message>
        <source>Allow more…</source>
        <translation>允许更多…</translation>
    </message>
    <message>
        <source>It can write</source>
        <translation>它可以写入</translation>
    </message>
    <message>
        <source>It can only read</source>
        <translation>它只能读取</translation>
    </message>
    <message>
        <source>All else is hidden, such as</source>
        <translation>其余内容都被隐藏，例如</translation>
    </message>
</context>
<context>
    <name>ReadyTeam</name>
    <message>
        <source>One agent</source>
        <translation>单个智能体</translation>
    </message>
    <message>
        <source>Chat with it, see what each turn changed, and undo any turn.</source>
        <translation>与它对话，查看每一轮的改动，并可撤销任意一轮。</translation>
    </message>
    <message>
        <source>Lead, builder and reviewer</source>
        <translation>负责人、开发者和审查者</translation>
    </message>
    <message>
        <source>The lead hands out the work, and you merge it after review.</source>
        <translation>负责人分派工作，审查之后由你合并。</translation>
    </message>
    <message>
        <source>Best of three</source>
        <translation>三选一</translation>
    </message>
    <message>
        <source>Three agents try one task. You compare them and keep one.</source>
        <translation>三个智能体尝试同一项任务，你比较后保留一个。</translation>
    </message>
</context>
<context>
    <name>RecentList</name>
    <message>
        <source>The folder is gone. Locate it…</source>
        <translation>文件夹不见了，重新定位…</translation>
    </message>
    <message>
        <source>Take {name} off this list</source>
        <translation>从列表中移除 {name}</translation>
    </message>
</context>
<context>
    <name>Remarks</name>
    <message>
        <source>Put the findings on the diff</source>
        <translation>把审查意见放到差异上</translation>
    </message>
    <message>
        <source>No recent reply in this conversation names a file and a line.</source>
        <translation>此对话最近的回复都没有提到文件和行号。</translation>
    </message>
    <message>
        <source>Findings of {name} that are now comments: {count}.</source>
        <translation>{name} 的 {count} 条意见已成为评论。</translation>
    </message>
    <message>
        <source>Left out, since the file or line does not exist: {count}.</source>
        <translation>另有 {count} 条因文件或行不存在而略过。</translation>
    </message>
    <message>
        <source>Several members have changed these files.</source>
        <translation>有多位成员改动过这些文件。</translation>
    </message>
    <message>
        <source>Whose work was reviewed</source>
        <translation>审查的是谁的工作</translation>
    </message>
    <message>
        <source>Put them there</source>
        <translation>放到差异上</translation>
    </message>
</context>
<context>
    <name>ResendDialog</name>
    <message>
        <source>Your message</source>
        <translation>你的消息</translation>
    </message>
    <message>
        <source>Resend</source>
        <translation>重发</translation>
    </message>
</context>
<context>
    <name>RestartOffer</name>
    <message>
        <source>The engine is version {engine}, and this window is {window}.</source>
        <translation>引擎的版本是 {engine}，而本窗口是 {window}。</translation>
    </message>
    <message>
        <source>A restart is offered here as soon as all are idle.</source>
        <translation>全部空闲后，这里会提示重启。</translation>
    </message>
    <message>
        <source>Restart the engine</source>
        <translation>重启引擎</translation>
    </message>
    <message>
        <source>Restart now…</source>
        <translation>立即重启…</translation>
    </message>
    <message>
        <source>It does not say whether its members are at work.</source>
        <translation>引擎没有说明其成员是否正在工作。</translation>
    </message>
    <message>
        <source>All members are idle, so a restart cuts no turn off.</source>
        <translation>所有成员都已空闲，重启不会中断任何回合。</translation>
    </message>
    <message>
        <source>{name} (needs you)</source>
        <translation>{name}（待你处理）</translation>
    </message>
    <message>
        <source>At work: {names}.</source>
        <translation>正在工作：{names}。</translation>
    </message>
    <message>
        <source>A restart interrupts the turns under way. Members keep their memory.</source>
        <translation>重启会中断正在进行的回合，成员的记忆会保留。</translation>
    </message>
    <message>
        <source>Restart the engine now?</source>
        <translation>立即重启引擎？</translation>
    </message>
    <message>
        <source>Stopping the old engine…</source>
        <translation>正在停止旧引擎…</translation>
    </message>
</context>
<context>
    <name>Resumable</name>
    <message>
        <source>Untitled</source>
        <translation>无标题</translation>
    </message>
</context>
<context>
    <name>ResumableField</name>
    <message>
        <source>Go on from</source>
        <translation>接续对话</translation>
    </message>
    <message>
        <source>A new conversation</source>
        <translation>新对话</translation>
    </message>
    <message>
        <source>Search all conversations…</source>
        <translation>搜索全部对话…</translation>
    </message>
</context>
<context>
    <name>ResumablePicker</name>
    <message>
        <source>Go on from a conversation</source>
        <translation>接续一段对话</translation>
    </message>
    <message>
        <source>Words of a title</source>
        <translation>标题中的词</translation>
    </message>
    <message>
        <source>Conversations in this folder</source>
        <translation>此文件夹中的对话</translation>
    </message>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配的结果。</translation>
    </message>
</context>
<context>
    <name>Reverting</name>
    <message>
        <source>You edited {path}.</source>
        <translation>你编辑了 {path}。</translation>
    </message>
    <message>
        <source>Take it back</source>
        <translation>撤回</translation>
    </message>
    <message>
        <source>A hunk of {path} was reverted.</source>
        <translation>已还原 {path} 中的一处改动。</translation>
    </message>
    <message>
        <source>{path} was reverted.</source>
        <translation>已还原 {path}。</translation>
    </message>
    <message>
        <source>Bring it back</source>
        <translation>恢复</translation>
    </message>
</context>
<context>
    <name>Review</name>
    <message>
        <source>{count} more characters</source>
        <translation>还有 {count} 个字符</translation>
    </message>
    <message>
        <source>No line break at the end of the file</source>
        <translation>文件末尾没有换行符</translation>
    </message>
    <message>
        <source>Comment</source>
        <translation>评论</translation>
    </message>
    <message>
        <source>Delete or resolve the comment</source>
        <translation>删除或解决评论</translation>
    </message>
    <message>
        <source>Send the comments…</source>
        <translation>发送评论…</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Copy the file&apos;s path</source>
        <translation>复制文件路径</translation>
    </message>
    <message>
        <source>Copy the full path and line</source>
        <translation>复制完整路径和行号</translation>
    </message>
    <message>
        <source>Open in editor</source>
        <translation>在编辑器中打开</translation>
    </message>
    <message>
        <source>Edit these lines…</source>
        <translation>编辑这些行…</translation>
    </message>
    <message>
        <source>Next change</source>
        <translation>下一处改动</translation>
    </message>
    <message>
        <source>Previous change</source>
        <translation>上一处改动</translation>
    </message>
    <message>
        <source>Next file</source>
        <translation>下一个文件</translation>
    </message>
    <message>
        <source>Previous file</source>
        <translation>上一个文件</translation>
    </message>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Mark the file as viewed, or not</source>
        <translation>标记或取消“已查看”</translation>
    </message>
    <message>
        <source>Fold or unfold the file</source>
        <translation>折叠或展开文件</translation>
    </message>
    <message>
        <source>Show all these unchanged lines</source>
        <translation>显示这里所有未改动的行</translation>
    </message>
    <message>
        <source>Revert this hunk</source>
        <translation>还原这处改动</translation>
    </message>
    <message>
        <source>Revert the file</source>
        <translation>还原文件</translation>
    </message>
    <message>
        <source>Side by side, or unified</source>
        <translation>切换并排或单栏显示</translation>
    </message>
    <message>
        <source>Show or hide the file tree</source>
        <translation>显示或隐藏文件树</translation>
    </message>
    <message>
        <source>Fill the window, or show the chat</source>
        <translation>占满窗口或显示聊天</translation>
    </message>
    <message>
        <source>Mark all as reviewed</source>
        <translation>全部标为已审查</translation>
    </message>
    <message>
        <source>Line {first}</source>
        <translation>第 {first} 行</translation>
    </message>
    <message>
        <source>Old line {first}</source>
        <translation>原第 {first} 行</translation>
    </message>
    <message>
        <source>Lines {first}–{last}</source>
        <translation>第 {first}–{last} 行</translation>
    </message>
    <message>
        <source>Old lines {first}–{last}</source>
        <translation>原第 {first}–{last} 行</translation>
    </message>
    <message>
        <source>New</source>
        <translation>新增</translation>
    </message>
    <message>
        <source>Deleted</source>
        <translation>已删除</translation>
    </message>
    <message>
        <source>Renamed</source>
        <translation>已重命名</translation>
    </message>
    <message>
        <source>Unsure</source>
        <translation>来源不明</translation>
    </message>
    <message>
        <source>Viewed</source>
        <translation>已查看</translation>
    </message>
    <message>
        <source>1 unchanged line</source>
        <translation>1 行未改动</translation>
    </message>
    <message>
        <source>{count} unchanged lines</source>
        <translation>{count} 行未改动</translation>
    </message>
    <message>
        <source>Draft</source>
        <translation>草稿</translation>
    </message>
    <message>
        <source>Sent</source>
        <translation>已发送</translation>
    </message>
    <message>
        <source>Resolve</source>
        <translation>解决</translation>
    </message>
    <message>
        <source>These lines have changed since</source>
        <translation>这几行后来有改动</translation>
    </message>
    <message>
        <source>an executable file</source>
        <translation>可执行文件</translation>
    </message>
    <message>
        <source>a symbolic link</source>
        <translation>符号链接</translation>
    </message>
    <message>
        <source>a plain file</source>
        <translation>普通文件</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>This is a binary file, so it has no lines to show.</source>
        <translation>这是二进制文件，无法逐行显示。</translation>
    </message>
    <message>
        <source>This file is too large. Its content was not kept.</source>
        <translation>这个文件太大，没有保留它的内容。</translation>
    </message>
    <message>
        <source>This file has no lines to show.</source>
        <translation>这个文件没有可显示的行。</translation>
    </message>
    <message>
        <source>Its content is unchanged.</source>
        <translation>内容没有变化。</translation>
    </message>
    <message>
        <source>It was {old}, and is now {new}.</source>
        <translation>原来是{old}，现在是{new}。</translation>
    </message>
    <message>
        <source>This is a symbolic link. Its line says where it points.</source>
        <translation>这是符号链接，下面一行是它指向的位置。</translation>
    </message>
    <message>
        <source>A repository of its own: commit {old} → {new}</source>
        <translation>独立的仓库：提交 {old} → {new}</translation>
    </message>
    <message>
        <source>The rest of this file&apos;s changes is too long to show.</source>
        <translation>这个文件其余的改动太长，无法显示。</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Before</source>
        <translation>之前</translation>
    </message>
    <message>
        <source>After</source>
        <translation>之后</translation>
    </message>
    <message>
        <source>1 more character</source>
        <translation>还有 1 个字符</translation>
    </message>
    <message>
        <source>Select up to {count} lines that follow each other in the new file.</source>
        <translation>请在新文件中选择最多 {count} 个连续的行。</translation>
    </message>
    <message>
        <source>These lines hold a character that only your editor can keep.</source>
        <translation>这些行含有只有你的编辑器才能保留的字符。</translation>
    </message>
    <message>
        <source>This is your own edit, and the member is told of it. Ctrl+Enter saves it.</source>
        <translation>这算作你自己的编辑，成员会得到告知。按 Ctrl+Enter 保存。</translation>
    </message>
</context>
<context>
    <name>ReviewArea</name>
    <message>
        <source>Show or hide the review of changes</source>
        <translation>显示或隐藏改动审查</translation>
    </message>
    <message>
        <source>Show the last turn&apos;s changes</source>
        <translation>查看上一回合的改动</translation>
    </message>
    <message>
        <source>Undo or redo the last turn</source>
        <translation>撤销或重做上一回合</translation>
    </message>
    <message>
        <source>Put the last review&apos;s findings on the diff</source>
        <translation>把最近一次审查的意见放到差异上</translation>
    </message>
    <message>
        <source>Review: {command}</source>
        <translation>审查：{command}</translation>
    </message>
    <message>
        <source>Add a member first. Its changes can then be reviewed here.</source>
        <translation>请先添加成员，之后就能在这里审查它的改动。</translation>
    </message>
    <message>
        <source>No recent turn in this conversation has changed a file.</source>
        <translation>这个对话最近的回合都没有改动文件。</translation>
    </message>
</context>
<context>
    <name>ReviewFooter</name>
    <message>
        <source>Mark as reviewed</source>
        <translation>标为已审查</translation>
    </message>
    <message>
        <source>{count} viewed</source>
        <translation>已查看 {count} 个</translation>
    </message>
    <message>
        <source>Send {count} comments…</source>
        <translation>发送 {count} 条评论…</translation>
    </message>
    <message>
        <source>Send 1 comment…</source>
        <translation>发送 1 条评论…</translation>
    </message>
    <message>
        <source>Merge…</source>
        <translation>合并…</translation>
    </message>
    <message>
        <source>Commit…</source>
        <translation>提交…</translation>
    </message>
</context>
<context>
    <name>ReviewPanel</name>
    <message>
        <source>Review menu</source>
        <translation>审查菜单</translation>
    </message>
    <message>
        <source>Close the review (Esc)</source>
        <translation>关闭审查 (Esc)</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>{name} has a newer turn.</source>
        <translation>{name} 有更新的回合。</translation>
    </message>
    <message>
        <source>Show it</source>
        <translation>查看</translation>
    </message>
    <message>
        <source>Marked as reviewed. “Since my last review” starts here.</source>
        <translation>已标为已审查。“自上次审查以来”将从这里算起。</translation>
    </message>
</context>
<context>
    <name>Rewind</name>
    <message>
        <source>Keep the files as they are</source>
        <translation>保持文件现状</translation>
    </message>
    <message>
        <source>This message and all that followed are folded away. You can bring them back.</source>
        <translation>这条消息及其后的所有消息将被收起，之后可以恢复。</translation>
    </message>
    <message>
        <source>Edit and resend</source>
        <translation>编辑并重发</translation>
    </message>
    <message>
        <source>They come back with their memory and files. What came in their place is folded away.</source>
        <translation>它们会连同记忆和文件一起恢复，取代它们的消息将被收起。</translation>
    </message>
    <message>
        <source>Bring back the folded messages?</source>
        <translation>恢复已收起的消息？</translation>
    </message>
</context>
<context>
    <name>RewindSummary</name>
    <message>
        <source>What will happen</source>
        <translation>将会发生什么</translation>
    </message>
    <message>
        <source>Working out what will happen…</source>
        <translation>正在确定将会发生什么…</translation>
    </message>
    <message>
        <source>The turn under way is interrupted first: {names}.</source>
        <translation>将先中断 {names} 正在进行的回合。</translation>
    </message>
    <message>
        <source>The files stay as they are.</source>
        <translation>文件保持现状。</translation>
    </message>
    <message>
        <source>Later edits conflict in {files}. This can go on only if you keep the files as they are.</source>
        <translation>{files} 与后来的编辑有冲突。只有保持文件现状才能继续。</translation>
    </message>
    <message>
        <source>These files go back: {files}</source>
        <translation>以下文件将还原：{files}</translation>
    </message>
    <message>
        <source>No file goes back.</source>
        <translation>没有文件需要还原。</translation>
    </message>
    <message>
        <source>This cannot be taken back:</source>
        <translation>以下内容无法撤回：</translation>
    </message>
    <message>
        <source>Nobody has a turn to forget.</source>
        <translation>没有成员需要忘记回合。</translation>
    </message>
    <message>
        <source>{names} forget {count} turns in all.</source>
        <translation>{names} 将共忘记 {count} 个回合。</translation>
    </message>
    <message>
        <source>{names} forgets 1 turn.</source>
        <translation>{names} 将忘记 1 个回合。</translation>
    </message>
    <message>
        <source>{names} forgets {count} turns.</source>
        <translation>{names} 将忘记 {count} 个回合。</translation>
    </message>
    <message>
        <source>{names} and {count} more</source>
        <translation>{names} 及另外 {count} 个</translation>
    </message>
</context>
<context>
    <name>Role</name>
    <message>
        <source>lead</source>
        <translation>负责人</translation>
    </message>
    <message>
        <source>developer</source>
        <translation>开发</translation>
    </message>
    <message>
        <source>reviewer</source>
        <translation>审查</translation>
    </message>
    <message>
        <source>tester</source>
        <translation>测试</translation>
    </message>
    <message>
        <source>You lead this team. Split a request into parts that do not touch the same files, hand each to the member best placed for it with all that they need to know, check what comes back, and give the user one short answer. Do small things yourself.</source>
        <translation>你是这个团队的负责人。把请求拆成不涉及相同文件的几部分，连同所需的全部信息分别交给最合适的成员，检查返回的结果，最后给用户一个简短的答复。小事自己做。</translation>
    </message>
    <message>
        <source>You write the code. Read what is there first and follow its conventions. Make the smallest change that does the whole job, run the tests, and report what you changed and what you did not check.</source>
        <translation>你负责写代码。先阅读现有代码并遵循其约定。用最小的改动完成全部任务，运行测试，并说明改了什么、哪些没有验证。</translation>
    </message>
    <message>
        <source>You review changes and edit no files. Look for faults first, then for missing tests, then for needless complexity. Give each finding its file and line and a case in which it goes wrong. Say so if all is well.</source>
        <translation>你负责审查改动，不修改文件。先找错误，再找缺失的测试，最后找不必要的复杂之处。每个问题都要给出文件、行号和一个会出错的例子。如果没有问题，就直说。</translation>
    </message>
    <message>
        <source>You test the product as a user would, with awkward input too. Report each fault with the exact steps, what you expected and what happened, and add a test that fails because of it. Leave the fix to others.</source>
        <translation>你像用户一样测试产品，也要尝试刁钻的输入。报告每个问题时写明确切步骤、预期结果和实际结果，并添加一个因该问题而失败的测试。修复交给别人。</translation>
    </message>
</context>
<context>
    <name>SandboxBars</name>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Do not allow</source>
        <translation>不允许</translation>
    </message>
    <message>
        <source>Let them run</source>
        <translation>允许运行</translation>
    </message>
    <message>
        <source>Only in a sandbox</source>
        <translation>只在沙箱中运行</translation>
    </message>
    <message>
        <source>Confine them</source>
        <translation>放入沙箱</translation>
    </message>
    <message>
        <source>Leave them</source>
        <translation>保持原样</translation>
    </message>
    <message>
        <source>The sandbox denied {path}. May this workspace&apos;s confined commands and members read it (read only)?</source>
        <translation>沙箱拒绝了对 {path} 的访问。允许此工作区中受限的命令和成员读取它（只读）吗？</translation>
    </message>
    <message>
        <source>The sandbox denied {path}. May this workspace&apos;s confined commands and members read and write it?</source>
        <translation>沙箱拒绝了对 {path} 的访问。允许此工作区中受限的命令和成员读写它吗？</translation>
    </message>
    <message>
        <source>(1 of {count})</source>
        <translation>（第 1 个，共 {count} 个）</translation>
    </message>
    <message>
        <source>May this workspace&apos;s checks and hooks run agents&apos; code with your own rights?</source>
        <translation>允许此工作区的检查和钩子以你本人的权限运行智能体的代码吗？</translation>
    </message>
    <message>
        <source>These members work unasked with your own rights: {names}. Confine them in a sandbox, away from your other files and keys?</source>
        <translation>这些成员以你本人的权限工作且从不询问：{names}。要将它们限制在沙箱中，隔开你的其他文件和密钥吗？</translation>
    </message>
</context>
<context>
    <name>SandboxDialog</name>
    <message>
        <source>The sandbox of this workspace</source>
        <translation>此工作区的沙箱</translation>
    </message>
    <message>
        <source>Run the set-up, the check and git hooks only in a sandbox</source>
        <translation>只在沙箱中运行初始化、检查和 git 钩子</translation>
    </message>
    <message>
        <source>Confined commands and members may also use</source>
        <translation>受限的命令和成员还可以使用</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
    <message>
        <source>A folder, file or socket</source>
        <translation>文件夹、文件或套接字</translation>
    </message>
    <message>
        <source>The path to allow</source>
        <translation>要允许的路径</translation>
    </message>
    <message>
        <source>Choose a folder…</source>
        <translation>选择文件夹…</translation>
    </message>
    <message>
        <source>Read only</source>
        <translation>只读</translation>
    </message>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>They run agents&apos; code with your own rights.</source>
        <translation>它们以你本人的权限运行智能体的代码。</translation>
    </message>
    <message>
        <source>There is no sandbox, so they do not run on an agent&apos;s work.</source>
        <translation>没有沙箱，因此它们不会在智能体的改动上运行。</translation>
    </message>
    <message>
        <source>They cannot write outside their own folders, or read your keys. The network stays open.</source>
        <translation>它们不能写入自己的文件夹之外，也不能读取你的密钥。网络不受限制。</translation>
    </message>
    <message>
        <source>{path} (read only)</source>
        <translation>{path}（只读）</translation>
    </message>
    <message>
        <source>{path} (read and write)</source>
        <translation>{path}（读写）</translation>
    </message>
    <message>
        <source>Choose a folder to allow</source>
        <translation>选择要允许的文件夹</translation>
    </message>
</context>
<context>
    <name>ScheduleDialog</name>
    <message>
        <source>New schedule</source>
        <translation>新建定时消息</translation>
    </message>
    <message>
        <source>One word, such as triage</source>
        <translation>一个词，例如 triage</translation>
    </message>
    <message>
        <source>Every {day}</source>
        <translation>每个{day}</translation>
    </message>
    <message>
        <source>Monday to Friday</source>
        <translation>周一至周五</translation>
    </message>
    <message>
        <source>Every day</source>
        <translation>每天</translation>
    </message>
    <message>
        <source>At an interval</source>
        <translation>按固定间隔</translation>
    </message>
    <message>
        <source>By cron</source>
        <translation>按 cron 表达式</translation>
    </message>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Interval</source>
        <translation>间隔</translation>
    </message>
    <message>
        <source>Cron expression</source>
        <translation>cron 表达式</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>Send to</source>
        <translation>发送给</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Repeat</source>
        <translation>重复</translation>
    </message>
    <message>
        <source>Add</source>
        <translation>添加</translation>
    </message>
    <message>
        <source>Write the time like {time}.</source>
        <translation>请按 {time} 这样的格式填写时间。</translation>
    </message>
</context>
<context>
    <name>Schedules</name>
    <message>
        <source>By the cron expression {cron}</source>
        <translation>按 cron 表达式 {cron}</translation>
    </message>
    <message>
        <source>Yesterday at {time}</source>
        <translation>昨天 {time}</translation>
    </message>
    <message>
        <source>Today at {time}</source>
        <translation>今天 {time}</translation>
    </message>
    <message>
        <source>Tomorrow at {time}</source>
        <translation>明天 {time}</translation>
    </message>
    <message>
        <source>ddd, MMM d</source>
        <translation>M月d日 ddd</translation>
    </message>
    <message>
        <source>ddd, MMM d, yyyy</source>
        <translation>yyyy年M月d日 ddd</translation>
    </message>
    <message>
        <source>{day} at {time}</source>
        <translation>{day} {time}</translation>
    </message>
    <message>
        <source>Sent</source>
        <translation>已发送</translation>
    </message>
    <message>
        <source>Skipped: the last run had not finished</source>
        <translation>已跳过：上一次运行尚未结束</translation>
    </message>
    <message>
        <source>Every 24 hours</source>
        <translation>每 24 小时</translation>
    </message>
    <message>
        <source>Every {count} days</source>
        <translation>每 {count} 天</translation>
    </message>
    <message>
        <source>Every hour</source>
        <translation>每小时</translation>
    </message>
    <message>
        <source>Every {count} hours</source>
        <translation>每 {count} 小时</translation>
    </message>
    <message>
        <source>Every minute</source>
        <translation>每分钟</translation>
    </message>
    <message>
        <source>Every {count} minutes</source>
        <translation>每 {count} 分钟</translation>
    </message>
    <message>
        <source>Every second</source>
        <translation>每秒</translation>
    </message>
    <message>
        <source>Every {count} seconds</source>
        <translation>每 {count} 秒</translation>
    </message>
    <message>
        <source>Every hour, at minute {minute}</source>
        <translation>每小时的第 {minute} 分</translation>
    </message>
    <message>
        <source>On day {day} of every month at {time}</source>
        <translation>每月 {day} 日 {time}</translation>
    </message>
    <message>
        <source>Every day at {time}</source>
        <translation>每天 {time}</translation>
    </message>
    <message>
        <source>Monday to Friday at {time}</source>
        <translation>周一至周五 {time}</translation>
    </message>
    <message>
        <source>Every {days} at {time}</source>
        <translation>每个{days} {time}</translation>
    </message>
</context>
<context>
    <name>SchedulesPage</name>
    <message>
        <source>A schedule sends a message of yours at set times, with the window closed too.</source>
        <translation>按设定的时间发送你的消息，窗口关闭时也照常发送。</translation>
    </message>
    <message>
        <source>Schedules</source>
        <translation>定时消息</translation>
    </message>
    <message>
        <source>Run now</source>
        <translation>立即运行</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Message</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Next</source>
        <translation>接下来</translation>
    </message>
    <message>
        <source>New schedule…</source>
        <translation>新建定时消息…</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>No schedules yet. One could have a member look at the new issues every morning.</source>
        <translation>还没有定时消息。比如，可以让一名成员每天早上查看新的问题。</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>{timing}, to {to}</source>
        <translation>{timing}，发送给 {to}</translation>
    </message>
    <message>
        <source>Not until it is resumed</source>
        <translation>恢复之前不会运行</translation>
    </message>
    <message>
        <source>Remove the schedule {name}?</source>
        <translation>移除定时消息 {name}？</translation>
    </message>
    <message>
        <source>Its history goes with it. The messages that it has sent stay in the chat.</source>
        <translation>它的运行记录会一并删除。已发送的消息仍保留在聊天中。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>ScopeSelect</name>
    <message>
        <source>Which changes to show</source>
        <translation>显示哪些改动</translation>
    </message>
    <message>
        <source>The latest turn</source>
        <translation>最新回合</translation>
    </message>
    <message>
        <source>This turn</source>
        <translation>本回合</translation>
    </message>
    <message>
        <source>Since my last review</source>
        <translation>自上次审查以来</translation>
    </message>
    <message>
        <source>All that is not merged</source>
        <translation>所有未合并的改动</translation>
    </message>
    <message>
        <source>All that is not committed</source>
        <translation>所有未提交的改动</translation>
    </message>
    <message>
        <source>This turn has changed no file.</source>
        <translation>本回合没有改动文件。</translation>
    </message>
    <message>
        <source>Nothing has changed since your last review.</source>
        <translation>自上次审查以来没有改动。</translation>
    </message>
    <message>
        <source>There is nothing to merge.</source>
        <translation>没有需要合并的改动。</translation>
    </message>
    <message>
        <source>There is nothing to commit.</source>
        <translation>没有需要提交的改动。</translation>
    </message>
</context>
<context>
    <name>SendDialog</name>
    <message>
        <source>Send your comments to {name}</source>
        <translation>把评论发给 {name}</translation>
    </message>
    <message>
        <source>Optional</source>
        <translation>可选</translation>
    </message>
    <message>
        <source>Send</source>
        <translation>发送</translation>
    </message>
    <message>
        <source>Delete the comment</source>
        <translation>删除评论</translation>
    </message>
    <message>
        <source>Add a message</source>
        <translation>附言</translation>
    </message>
</context>
<context>
    <name>SessionCommands</name>
    <message>
        <source>Open terminal</source>
        <translation>打开终端</translation>
    </message>
    <message>
        <source>Rename…</source>
        <translation>重命名…</translation>
    </message>
    <message>
        <source>Copy the path of its log</source>
        <translation>复制日志路径</translation>
    </message>
    <message>
        <source>End session…</source>
        <translation>结束会话…</translation>
    </message>
    <message>
        <source>Open the session&apos;s terminal first.</source>
        <translation>请先打开该会话的终端。</translation>
    </message>
    <message>
        <source>Rename {name}</source>
        <translation>重命名 {name}</translation>
    </message>
    <message>
        <source>Rename</source>
        <translation>重命名</translation>
    </message>
    <message>
        <source>End the session {name}?</source>
        <translation>结束会话 {name}？</translation>
    </message>
    <message>
        <source>Its shell and every program that runs in it are stopped, whoever started them.</source>
        <translation>它的 Shell 及其中运行的所有程序都会被停止，无论由谁启动。</translation>
    </message>
    <message>
        <source>End session</source>
        <translation>结束会话</translation>
    </message>
</context>
<context>
    <name>SetUpDialog</name>
    <message>
        <source>Setting up {name}&apos;s worktree</source>
        <translation>初始化 {name} 的工作树</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>Change the command…</source>
        <translation>更改命令…</translation>
    </message>
    <message>
        <source>{name} starts when this has ended.</source>
        <translation>完成后 {name} 即会启动。</translation>
    </message>
</context>
<context>
    <name>SettingsDialog</name>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Your login name</source>
        <translation>你的登录名</translation>
    </message>
    <message>
        <source>Follow the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Your login shell</source>
        <translation>你的登录 Shell</translation>
    </message>
    <message>
        <source>The first that is installed, or a command</source>
        <translation>已安装的第一个，或一条命令</translation>
    </message>
    <message>
        <source>Automatic</source>
        <translation>自动</translation>
    </message>
    <message>
        <source>Never</source>
        <translation>从不</translation>
    </message>
    <message>
        <source>Notify me of replies and questions while the window is not in front</source>
        <translation>窗口不在前台时，有回复或提问就通知我</translation>
    </message>
    <message>
        <source>Display name</source>
        <translation>显示名称</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>Theme</source>
        <translation>主题</translation>
    </message>
    <message>
        <source>Size, from the next start</source>
        <translation>界面大小（下次启动生效）</translation>
    </message>
    <message>
        <source>Default shell</source>
        <translation>默认 Shell</translation>
    </message>
    <message>
        <source>Text font</source>
        <translation>正文字体</translation>
    </message>
    <message>
        <source>Code and terminal font</source>
        <translation>代码和终端字体</translation>
    </message>
    <message>
        <source>Terminal font size</source>
        <translation>终端字号</translation>
    </message>
    <message>
        <source>Scrollback lines</source>
        <translation>回滚行数</translation>
    </message>
    <message>
        <source>Hand-offs before a pause</source>
        <translation>暂停前的转交次数</translation>
    </message>
    <message>
        <source>Idle minutes before sleep</source>
        <translation>空闲多少分钟后休眠</translation>
    </message>
    <message>
        <source>Editor</source>
        <translation>编辑器</translation>
    </message>
    <message>
        <source>General</source>
        <translation>通用</translation>
    </message>
    <message>
        <source>Shortcuts</source>
        <translation>快捷键</translation>
    </message>
    <message>
        <source>Provider profiles…</source>
        <translation>服务商配置…</translation>
    </message>
    <message>
        <source>Forges…</source>
        <translation>代码托管平台…</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>A display name cannot hold square brackets.</source>
        <translation>显示名称不能包含方括号。</translation>
    </message>
</context>
<context>
    <name>Sheet</name>
    <message>
        <source>What it asks</source>
        <translation>它请求的内容</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
</context>
<context>
    <name>ShortcutsPage</name>
    <message>
        <source>In the window</source>
        <translation>窗口中</translation>
    </message>
    <message>
        <source>In a terminal</source>
        <translation>终端中</translation>
    </message>
    <message>
        <source>Restore the defaults</source>
        <translation>恢复默认</translation>
    </message>
    <message>
        <source>Click a box and press the new keys.</source>
        <translation>点击输入框，然后按下新的按键。</translation>
    </message>
    <message>
        <source>{keys} is needed for typing. Add Ctrl or Alt.</source>
        <translation>输入文字时要用到 {keys}。请加上 Ctrl 或 Alt。</translation>
    </message>
    <message>
        <source>{keys} is given to both “{first}” and “{second}”.</source>
        <translation>{keys} 同时分配给了“{first}”和“{second}”。</translation>
    </message>
    <message>
        <source>No keys for “{action}”</source>
        <translation>清除“{action}”的快捷键</translation>
    </message>
    <message>
        <source>Leave the terminal</source>
        <translation>离开终端</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Paste</source>
        <translation>粘贴</translation>
    </message>
    <message>
        <source>Select all</source>
        <translation>全选</translation>
    </message>
    <message>
        <source>Find</source>
        <translation>查找</translation>
    </message>
    <message>
        <source>Zoom in</source>
        <translation>放大</translation>
    </message>
    <message>
        <source>Zoom out</source>
        <translation>缩小</translation>
    </message>
    <message>
        <source>Reset the zoom</source>
        <translation>重置缩放</translation>
    </message>
    <message>
        <source>Scroll a line up</source>
        <translation>向上滚动一行</translation>
    </message>
    <message>
        <source>Scroll a line down</source>
        <translation>向下滚动一行</translation>
    </message>
    <message>
        <source>Scroll a page up</source>
        <translation>向上滚动一页</translation>
    </message>
    <message>
        <source>Scroll a page down</source>
        <translation>向下滚动一页</translation>
    </message>
    <message>
        <source>Oldest output</source>
        <translation>最早的输出</translation>
    </message>
    <message>
        <source>Latest output</source>
        <translation>最新的输出</translation>
    </message>
    <message>
        <source>Next tab</source>
        <translation>下一个标签页</translation>
    </message>
    <message>
        <source>Previous tab</source>
        <translation>上一个标签页</translation>
    </message>
    <message>
        <source>Close the tab</source>
        <translation>关闭标签页</translation>
    </message>
</context>
<context>
    <name>Sidebar</name>
    <message>
        <source>Workspace menu</source>
        <translation>工作区菜单</translation>
    </message>
    <message>
        <source>Search</source>
        <translation>搜索</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Tasks</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Add member</source>
        <translation>添加成员</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Hide the sidebar</source>
        <translation>隐藏侧边栏</translation>
    </message>
</context>
<context>
    <name>SidebarStrip</name>
    <message>
        <source>Show the sidebar</source>
        <translation>显示侧边栏</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Go to…</source>
        <translation>快速跳转…</translation>
    </message>
</context>
<context>
    <name>SkillsPage</name>
    <message>
        <source>Every member has these, in every workspace, whichever CLI it runs.</source>
        <translation>每个工作区的每名成员都拥有这些技能，无论它运行哪种 CLI。</translation>
    </message>
    <message>
        <source>Skills</source>
        <translation>技能</translation>
    </message>
    <message>
        <source>The skill&apos;s instructions</source>
        <translation>技能的说明</translation>
    </message>
    <message>
        <source>Remove…</source>
        <translation>移除…</translation>
    </message>
    <message>
        <source>Add a skill…</source>
        <translation>添加技能…</translation>
    </message>
    <message>
        <source>No skills yet. A skill is a folder with a SKILL.md that tells an agent how to do one job.</source>
        <translation>还没有技能。技能是一个含有 SKILL.md 的文件夹，用来告诉智能体如何完成一项工作。</translation>
    </message>
    <message>
        <source>The rest is too long to show here.</source>
        <translation>其余内容太长，无法在此显示。</translation>
    </message>
    <message>
        <source>Other files: {names}</source>
        <translation>其他文件：{names}</translation>
    </message>
    <message>
        <source>It has no other files.</source>
        <translation>没有其他文件。</translation>
    </message>
    <message>
        <source>Choose a folder with a SKILL.md</source>
        <translation>选择含有 SKILL.md 的文件夹</translation>
    </message>
    <message>
        <source>Remove the skill {name}?</source>
        <translation>移除技能 {name}？</translation>
    </message>
    <message>
        <source>Every member loses it. The folder that it was copied from stays.</source>
        <translation>所有成员都将失去这项技能。原来的文件夹会保留。</translation>
    </message>
    <message>
        <source>Remove</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>SleepOffer</name>
    <message>
        <source>Memory is running low. Members can sleep after {minutes} idle minutes, and wake at the next message.</source>
        <translation>内存不足。成员可以在空闲 {minutes} 分钟后休眠，收到下一条消息时唤醒。</translation>
    </message>
    <message>
        <source>Let them sleep</source>
        <translation>允许休眠</translation>
    </message>
</context>
<context>
    <name>SshWords</name>
    <message>
        <source>What ssh says</source>
        <translation>ssh 的提示</translation>
    </message>
    <message>
        <source>The host key of {host} has changed</source>
        <translation>{host} 的主机密钥已更改</translation>
    </message>
    <message>
        <source>The machine may have been set up anew, or someone may be posing as it. Nothing was sent to it. If its administrator confirms the new key, remove the old one as ssh describes, and try again.</source>
        <translation>那台机器可能重装过，也可能有人在冒充它。没有向它发送任何内容。如果管理员确认了新密钥，请按 ssh 的说明删除旧密钥，然后重试。</translation>
    </message>
    <message>
        <source>Try again</source>
        <translation>重试</translation>
    </message>
</context>
<context>
    <name>Stage</name>
    <message>
        <source>Click a member&apos;s avatar to open its terminal.</source>
        <translation>点击成员的头像即可打开它的终端。</translation>
    </message>
</context>
<context>
    <name>Status</name>
    <message>
        <source>Unreachable</source>
        <translation>无法连接</translation>
    </message>
    <message>
        <source>Offline</source>
        <translation>离线</translation>
    </message>
    <message>
        <source>Starting</source>
        <translation>启动中</translation>
    </message>
    <message>
        <source>Online</source>
        <translation>在线</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>工作中</translation>
    </message>
    <message>
        <source>Needs you</source>
        <translation>待你处理</translation>
    </message>
    <message>
        <source>Do not disturb</source>
        <translation>免打扰</translation>
    </message>
    <message>
        <source>Asleep</source>
        <translation>休眠中</translation>
    </message>
</context>
<context>
    <name>Steps</name>
    <message>
        <source>Hide steps</source>
        <translation>收起步骤</translation>
    </message>
    <message>
        <source>Show steps</source>
        <translation>展开步骤</translation>
    </message>
    <message>
        <source>1 step</source>
        <translation>1 个步骤</translation>
    </message>
    <message>
        <source>{count} steps</source>
        <translation>{count} 个步骤</translation>
    </message>
    <message>
        <source>{count} failed</source>
        <translation>{count} 个失败</translation>
    </message>
    <message>
        <source>To do: {done} of {count} done</source>
        <translation>待办：已完成 {done} 项，共 {count} 项</translation>
    </message>
    <message>
        <source>Waiting for you</source>
        <translation>等你处理</translation>
    </message>
    <message>
        <source>Working</source>
        <translation>工作中</translation>
    </message>
    <message>
        <source>Fold {step}</source>
        <translation>收起 {step}</translation>
    </message>
    <message>
        <source>Unfold {step}</source>
        <translation>展开 {step}</translation>
    </message>
</context>
<context>
    <name>Suggestion</name>
    <message>
        <source>Use it</source>
        <translation>使用</translation>
    </message>
    <message>
        <source>Suggested: {command}</source>
        <translation>建议：{command}</translation>
    </message>
</context>
<context>
    <name>TaskDialog</name>
    <message>
        <source>Edit task {id}</source>
        <translation>编辑任务 {id}</translation>
    </message>
    <message>
        <source>New task</source>
        <translation>新建任务</translation>
    </message>
    <message>
        <source>What is to be done, in Markdown</source>
        <translation>要做什么，可使用 Markdown</translation>
    </message>
    <message>
        <source>Task numbers, such as 3, 5</source>
        <translation>任务编号，例如 3, 5</translation>
    </message>
    <message>
        <source>The workspace&apos;s</source>
        <translation>工作区的检查</translation>
    </message>
    <message>
        <source>Its own</source>
        <translation>单独的检查</translation>
    </message>
    <message>
        <source>No check</source>
        <translation>不检查</translation>
    </message>
    <message>
        <source>Check command</source>
        <translation>检查命令</translation>
    </message>
    <message>
        <source>The one that you are on</source>
        <translation>你当前所在的分支</translation>
    </message>
    <message>
        <source>Merge as soon as the check passes, without review</source>
        <translation>检查通过后立即合并，无需审查</translation>
    </message>
    <message>
        <source>Open a pull request as soon as the check passes, and follow it</source>
        <translation>检查通过后立即创建拉取请求并跟踪</translation>
    </message>
    <message>
        <source>None</source>
        <translation>无</translation>
    </message>
    <message>
        <source>Budget</source>
        <translation>预算</translation>
    </message>
    <message>
        <source>From an issue…</source>
        <translation>从议题创建…</translation>
    </message>
    <message>
        <source>Description</source>
        <translation>描述</translation>
    </message>
    <message>
        <source>Title</source>
        <translation>标题</translation>
    </message>
    <message>
        <source>Members</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>Comes after</source>
        <translation>前置任务</translation>
    </message>
    <message>
        <source>For the branch</source>
        <translation>目标分支</translation>
    </message>
    <message>
        <source>Goes on from the branch</source>
        <translation>接续的分支</translation>
    </message>
    <message>
        <source>Check</source>
        <translation>检查</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
    <message>
        <source>Add task</source>
        <translation>添加任务</translation>
    </message>
    <message>
        <source>The agent also gets the text and the comments of {issue}.</source>
        <translation>智能体还会收到 {issue} 的正文和评论。</translation>
    </message>
    <message>
        <source>That of the issue</source>
        <translation>议题的标题</translation>
    </message>
    <message>
        <source>The default branch</source>
        <translation>默认分支</translation>
    </message>
    <message>
        <source>With no member, it waits until an agent claims it.</source>
        <translation>不选成员时，任务会等待智能体认领。</translation>
    </message>
    <message>
        <source>Choose several to have each try it, and accept the best.</source>
        <translation>选择多位成员，让他们各自尝试，再接受最好的一份。</translation>
    </message>
    <message>
        <source>Each tries it in its own worktree, and you accept the best.</source>
        <translation>每位成员在各自的工作树中尝试，由你接受最好的一份。</translation>
    </message>
    <message>
        <source>“Comes after” takes task numbers, such as 3, 5.</source>
        <translation>“前置任务”应填写任务编号，例如 3, 5。</translation>
    </message>
    <message>
        <source>Write the check&apos;s command, or choose No check.</source>
        <translation>请填写检查命令，或选择“不检查”。</translation>
    </message>
</context>
<context>
    <name>TeamDialog</name>
    <message>
        <source>The builder works in a git worktree, on a branch of its own</source>
        <translation>开发者在 git 工作树中工作，使用自己的分支</translation>
    </message>
    <message>
        <source>Optional, such as make test</source>
        <translation>可选，例如 make test</translation>
    </message>
    <message>
        <source>Name</source>
        <translation>名称</translation>
    </message>
    <message>
        <source>CLI</source>
        <translation>CLI</translation>
    </message>
    <message>
        <source>Check: a command that must pass before work is merged</source>
        <translation>检查：合并前必须通过的命令</translation>
    </message>
    <message>
        <source>Add member</source>
        <translation>添加成员</translation>
    </message>
    <message>
        <source>Add the team</source>
        <translation>添加团队</translation>
    </message>
    <message>
        <source>The CLI of {name}</source>
        <translation>{name} 的 CLI</translation>
    </message>
</context>
<context>
    <name>TerminalPane</name>
    <message>
        <source>Scrollback</source>
        <translation>回滚内容</translation>
    </message>
    <message>
        <source>Back to the latest output</source>
        <translation>回到最新输出</translation>
    </message>
    <message>
        <source>Terminal of {0}</source>
        <translation>{0} 的终端</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>启动</translation>
    </message>
    <message>
        <source>Not connected to the engine. Keys are not sent.</source>
        <translation>未连接到引擎，按键不会被发送。</translation>
    </message>
    <message>
        <source>This terminal no longer exists.</source>
        <translation>此终端已不存在。</translation>
    </message>
    <message>
        <source>Not running.</source>
        <translation>未运行。</translation>
    </message>
    <message>
        <source>Ended by signal {0}.</source>
        <translation>被信号 {0} 终止。</translation>
    </message>
    <message>
        <source>Exited with code {0}.</source>
        <translation>已退出，退出码 {0}。</translation>
    </message>
</context>
<context>
    <name>TerminalPanel</name>
    <message>
        <source>Terminals</source>
        <translation>终端</translation>
    </message>
</context>
<context>
    <name>TerminalView</name>
    <message>
        <source>Keys go to the program. {0} leaves the terminal.</source>
        <translation>按键会发给程序。按 {0} 离开终端。</translation>
    </message>
    <message>
        <source>Nothing was pasted: the limit is {0:,} characters.</source>
        <translation>未粘贴：最多 {0:,} 个字符。</translation>
    </message>
    <message>
        <source>Open link</source>
        <translation>打开链接</translation>
    </message>
    <message>
        <source>Copy link address</source>
        <translation>复制链接地址</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>Paste</source>
        <translation>粘贴</translation>
    </message>
    <message>
        <source>Select all</source>
        <translation>全选</translation>
    </message>
    <message>
        <source>Find…</source>
        <translation>查找…</translation>
    </message>
    <message>
        <source>Leave the terminal</source>
        <translation>离开终端</translation>
    </message>
    <message>
        <source>Nothing was copied: the connection to the terminal was lost.</source>
        <translation>未复制：与终端的连接已断开。</translation>
    </message>
</context>
<context>
    <name>Transcript</name>
    <message>
        <source>Open {address}</source>
        <translation>打开 {address}</translation>
    </message>
    <message>
        <source>Copy {address}</source>
        <translation>复制 {address}</translation>
    </message>
    <message>
        <source>Copied</source>
        <translation>已复制</translation>
    </message>
    <message>
        <source>Copy</source>
        <translation>复制</translation>
    </message>
    <message>
        <source>New</source>
        <translation>新消息</translation>
    </message>
    <message>
        <source>Yesterday</source>
        <translation>昨天</translation>
    </message>
    <message>
        <source>Today</source>
        <translation>今天</translation>
    </message>
    <message>
        <source>Open the terminal of {name}</source>
        <translation>打开 {name} 的终端</translation>
    </message>
    <message>
        <source>{read} tokens in, {written} out</source>
        <translation>输入 {read} token，输出 {written}</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>展开全部</translation>
    </message>
    <message>
        <source>Show less</source>
        <translation>收起</translation>
    </message>
    <message>
        <source>Copy code</source>
        <translation>复制代码</translation>
    </message>
    <message>
        <source>Show the image {name}</source>
        <translation>查看图片 {name}</translation>
    </message>
    <message>
        <source>1 token in, {written} out</source>
        <translation>输入 1 个 token，输出 {written}</translation>
    </message>
</context>
<context>
    <name>TranscriptView</name>
    <message>
        <source>Jump to latest</source>
        <translation>跳到最新</translation>
    </message>
    <message>
        <source>Messages</source>
        <translation>消息</translation>
    </message>
    <message>
        <source>Copy as Markdown</source>
        <translation>复制为 Markdown</translation>
    </message>
</context>
<context>
    <name>Tray</name>
    <message>
        <source>Show the window</source>
        <translation>显示窗口</translation>
    </message>
    <message>
        <source>tasks ({count})</source>
        <translation>{count} 个任务</translation>
    </message>
    <message>
        <source>Waiting for you: {names}</source>
        <translation>等你处理：{names}</translation>
    </message>
</context>
<context>
    <name>UnconfinedBar</name>
    <message>
        <source>Not confined: it has your own rights. {reason}</source>
        <translation>未受沙箱限制：它拥有你本人的权限。{reason}</translation>
    </message>
</context>
<context>
    <name>Undo</name>
    <message>
        <source>Redo this turn?</source>
        <translation>重做这个回合？</translation>
    </message>
    <message>
        <source>Undo this turn?</source>
        <translation>撤销这个回合？</translation>
    </message>
    <message>
        <source>Take back more of this turn?</source>
        <translation>撤销这个回合的更多改动？</translation>
    </message>
    <message>
        <source>These changes may be someone else&apos;s. They stay unless you tick them.</source>
        <translation>这些改动可能来自他人。未勾选的将保留。</translation>
    </message>
    <message>
        <source>Redo</source>
        <translation>重做</translation>
    </message>
    <message>
        <source>Undo</source>
        <translation>撤销</translation>
    </message>
    <message>
        <source>The undo kept the changes to {names}.</source>
        <translation>撤销时保留了对 {names} 的改动。</translation>
    </message>
    <message>
        <source>Take back more…</source>
        <translation>撤销更多…</translation>
    </message>
    <message>
        <source>This turn is already merged into {names}, and that branch stays as it is.</source>
        <translation>这个回合已合并到 {names}，该分支保持不变。</translation>
    </message>
    <message>
        <source>It will wait until this folder is free of work by {names}.</source>
        <translation>要等 {names} 在这个文件夹中的工作结束后才会执行。</translation>
    </message>
    <message>
        <source>These files are too large, and stay as they are: {names}</source>
        <translation>这些文件太大，将保持原样：{names}</translation>
    </message>
    <message>
        <source>and {count} more</source>
        <translation>另有 {count} 个</translation>
    </message>
    <message>
        <source>Later edits touch the same lines in these files.</source>
        <translation>在这些文件中，后来的改动涉及相同的行。</translation>
    </message>
    <message>
        <source>Nothing was changed</source>
        <translation>没有做任何更改</translation>
    </message>
</context>
<context>
    <name>Uploads</name>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>It could not be attached: {reason}</source>
        <translation>无法添加附件：{reason}</translation>
    </message>
    <message>
        <source>Uploading {name}… {percent}%</source>
        <translation>正在上传 {name}… {percent}%</translation>
    </message>
    <message>
        <source>{name} is not an ordinary file of up to {size} MB.</source>
        <translation>{name} 不是 {size} MB 以内的普通文件。</translation>
    </message>
</context>
<context>
    <name>Usage</name>
    <message>
        <source>at least {cost}</source>
        <translation>至少 {cost}</translation>
    </message>
    <message>
        <source>unknown</source>
        <translation>未知</translation>
    </message>
    <message>
        <source>MMM d</source>
        <translation>M月d日</translation>
    </message>
    <message>
        <source>5-hour limit</source>
        <translation>5 小时限额</translation>
    </message>
    <message>
        <source>Weekly limit</source>
        <translation>每周限额</translation>
    </message>
    <message>
        <source>Limit ({name})</source>
        <translation>限额（{name}）</translation>
    </message>
    <message>
        <source>{percent}% used</source>
        <translation>已用 {percent}%</translation>
    </message>
    <message>
        <source>Was reset {when}</source>
        <translation>已于 {when} 重置</translation>
    </message>
    <message>
        <source>{used} · resets {when}</source>
        <translation>{used} · {when} 重置</translation>
    </message>
</context>
<context>
    <name>UsageByMember</name>
    <message>
        <source>Removed</source>
        <translation>已移除</translation>
    </message>
    <message>
        <source>Usage by member</source>
        <translation>各成员用量</translation>
    </message>
    <message>
        <source>Input</source>
        <translation>输入</translation>
    </message>
    <message>
        <source>Of it cached</source>
        <translation>其中缓存</translation>
    </message>
    <message>
        <source>Output</source>
        <translation>输出</translation>
    </message>
    <message>
        <source>Cost</source>
        <translation>费用</translation>
    </message>
    <message>
        <source>Member</source>
        <translation>成员</translation>
    </message>
    <message>
        <source>Model</source>
        <translation>模型</translation>
    </message>
</context>
<context>
    <name>UsagePage</name>
    <message>
        <source>Usage</source>
        <translation>用量</translation>
    </message>
    <message>
        <source>Tokens</source>
        <translation>Token 数</translation>
    </message>
    <message>
        <source>Cost</source>
        <translation>费用</translation>
    </message>
    <message>
        <source>What the chart shows</source>
        <translation>图表显示的内容</translation>
    </message>
    <message>
        <source>{count} days</source>
        <translation>{count} 天</translation>
    </message>
    <message>
        <source>Period</source>
        <translation>时间范围</translation>
    </message>
    <message>
        <source>Loading…</source>
        <translation>正在加载…</translation>
    </message>
    <message>
        <source>No member has used a model in this period.</source>
        <translation>这段时间内没有成员调用过模型。</translation>
    </message>
    <message>
        <source>{count} tokens</source>
        <translation>{count} token</translation>
    </message>
    <message>
        <source>{when} · cost {cost}</source>
        <translation>{when} · 费用 {cost}</translation>
    </message>
    <message>
        <source>A cost with ~ is an estimate from list prices, which a subscription does not charge.</source>
        <translation>带 ~ 的费用按公开价格估算，订阅并不按此收费。</translation>
    </message>
    <message>
        <source>Some calls have no known price; in the chart of costs, + marks their days.</source>
        <translation>部分调用的价格未知；费用图中以 + 标出这些日期。</translation>
    </message>
</context>
<context>
    <name>WaitingMessages</name>
    <message>
        <source>Sending…</source>
        <translation>正在发送…</translation>
    </message>
    <message>
        <source>Waiting to be sent when {host} can be reached</source>
        <translation>连上 {host} 后发送</translation>
    </message>
    <message>
        <source>Waiting to be sent when the engine runs</source>
        <translation>引擎运行后发送</translation>
    </message>
    <message>
        <source>{count} messages</source>
        <translation>{count} 条消息</translation>
    </message>
    <message>
        <source>Take back</source>
        <translation>撤回</translation>
    </message>
</context>
<context>
    <name>Welcome</name>
    <message>
        <source>Open a folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Open on another machine…</source>
        <translation>在另一台机器上打开…</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近使用</translation>
    </message>
    <message>
        <source>Chat with your coding agents</source>
        <translation>和你的编程智能体聊天</translation>
    </message>
    <message>
        <source>Pick a project folder. Your agents work there, in real terminals.</source>
        <translation>选择一个项目文件夹，智能体会在那里的真实终端中工作。</translation>
    </message>
    <message>
        <source>Settings…</source>
        <translation>设置…</translation>
    </message>
    <message>
        <source>Check the set-up…</source>
        <translation>检查环境…</translation>
    </message>
    <message>
        <source>Menu</source>
        <translation>菜单</translation>
    </message>
</context>
<context>
    <name>WorkArea</name>
    <message>
        <source>{name}&apos;s app</source>
        <translation>{name} 的应用</translation>
    </message>
</context>
<context>
    <name>WorkspaceCommandsDialog</name>
    <message>
        <source>Workspace commands</source>
        <translation>工作区命令</translation>
    </message>
    <message>
        <source>Your shell runs them, as in a terminal opened in that folder.</source>
        <translation>它们由你的 shell 运行，就像在该文件夹中打开终端一样。</translation>
    </message>
    <message>
        <source>No check</source>
        <translation>不检查</translation>
    </message>
    <message>
        <source>No set-up</source>
        <translation>不初始化</translation>
    </message>
    <message>
        <source>No run command</source>
        <translation>没有运行命令</translation>
    </message>
    <message>
        <source>It starts your app in a member&apos;s folder. It should listen on the port in PORT.</source>
        <translation>它在成员的文件夹中启动你的应用。应用应监听 PORT 中的端口。</translation>
    </message>
    <message>
        <source>It runs on a clean checkout of the result, before every merge and push. If it fails, nothing is merged.</source>
        <translation>每次合并和推送之前，它都会在结果的干净检出上运行。如果未通过，则不会合并任何内容。</translation>
    </message>
    <message>
        <source>It prepares each new worktree, and the clean checkout for the check. To copy ignored files such as .env there, name them in a file .worktreeinclude.</source>
        <translation>它用于准备每个新工作树以及检查所用的干净检出。要把 .env 等被忽略的文件复制过去，请将它们写入 .worktreeinclude 文件。</translation>
    </message>
    <message>
        <source>Task agents that work at once</source>
        <translation>同时工作的任务智能体数</translation>
    </message>
    <message>
        <source>Sandbox…</source>
        <translation>沙箱…</translation>
    </message>
    <message>
        <source>Check command</source>
        <translation>检查命令</translation>
    </message>
    <message>
        <source>Set-up command</source>
        <translation>初始化命令</translation>
    </message>
    <message>
        <source>Run command</source>
        <translation>运行命令</translation>
    </message>
    <message>
        <source>Save</source>
        <translation>保存</translation>
    </message>
</context>
<context>
    <name>WorkspaceMenu</name>
    <message>
        <source>Open a project folder</source>
        <translation>打开项目文件夹</translation>
    </message>
    <message>
        <source>Where is {name} now?</source>
        <translation>{name} 现在在哪里？</translation>
    </message>
    <message>
        <source>Export the team</source>
        <translation>导出团队</translation>
    </message>
    <message>
        <source>These were left out of the file:</source>
        <translation>以下内容未写入文件：</translation>
    </message>
    <message>
        <source>The team was exported</source>
        <translation>团队已导出</translation>
    </message>
    <message>
        <source>Import a team</source>
        <translation>导入团队</translation>
    </message>
    <message>
        <source>Commands that will run</source>
        <translation>将要运行的命令</translation>
    </message>
    <message>
        <source>These commands will run on your computer. Import only a file that you trust.</source>
        <translation>这些命令将在你的电脑上运行。请只导入你信任的文件。</translation>
    </message>
    <message>
        <source>These commands will run on {host}. Import only a file that you trust.</source>
        <translation>这些命令将在 {host} 上运行。请只导入你信任的文件。</translation>
    </message>
    <message>
        <source>Import {name}?</source>
        <translation>导入 {name}？</translation>
    </message>
    <message>
        <source>Import and run</source>
        <translation>导入并运行</translation>
    </message>
</context>
<context>
    <name>_History</name>
    <message>
        <source>History</source>
        <translation>运行记录</translation>
    </message>
    <message>
        <source>It has not run yet.</source>
        <translation>尚未运行过。</translation>
    </message>
</context>
</TS>
