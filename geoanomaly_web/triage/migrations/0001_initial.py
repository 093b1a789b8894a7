import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('sources', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Case',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('entity', models.TextField(blank=True)),
                ('start', models.DateTimeField(null=True)),
                ('end', models.DateTimeField(null=True)),
                ('record', models.CharField(blank=True, max_length=20)),
                ('row', models.BigIntegerField(null=True)),
                ('status', models.CharField(choices=[('open', 'Open'), ('judged', 'Judged'), ('suppressed', 'Suppressed'), ('below', 'below the line'), ('gone', 'Gone')], default='open', max_length=10)),
                ('cause', models.CharField(blank=True, choices=[('score', 'Score'), ('sensitive', 'Sensitive'), ('feedback', 'Feedback')], max_length=10)),
                ('headline', models.TextField(blank=True)),
                ('items', models.PositiveIntegerField(default=1)),
                ('score', models.FloatField()),
                ('calibrated', models.BooleanField(default=True)),
                ('priority', models.FloatField()),
                ('lift', models.FloatField(default=0)),
                ('theme', models.BigIntegerField(default=0)),
                ('fold', models.BigIntegerField(default=0)),
                ('digest', models.BigIntegerField(default=0)),
                ('events', models.PositiveBigIntegerField(default=0)),
                ('opened', models.DateTimeField(default=django.utils.timezone.now)),
                ('went', models.DateTimeField(null=True)),
                ('announced', models.BooleanField(default=False)),
                ('verdict', models.CharField(blank=True, choices=[('malicious', 'malicious'), ('expected', 'expected'), ('bad data', 'bad data'), ('unsure', 'unsure')], max_length=10)),
                ('worked', models.BooleanField(default=False)),
                ('lines_kept', models.BooleanField(default=False)),
                ('version', models.PositiveIntegerField(default=0)),
                ('assignee', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='cases', to=settings.AUTH_USER_MODEL)),
                ('follows', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='followers', to='triage.case')),
                ('source', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='cases', to='sources.source')),
            ],
        ),
        migrations.CreateModel(
            name='QueueState',
            fields=[
                ('source', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='queue_state', serialize=False, to='sources.source')),
                ('revision', models.PositiveBigIntegerField(default=0)),
                ('overflowing', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='Findings',
            fields=[
                ('case', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='findings', serialize=False, to='triage.case')),
                ('members', models.TextField()),
                ('reasons', models.TextField()),
                ('model_number', models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('batch', models.UUIDField(db_index=True)),
                ('deed', models.CharField(max_length=200)),
                ('note', models.TextField(blank=True)),
                ('version', models.PositiveIntegerField()),
                ('before', models.JSONField(null=True)),
                ('case', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='changes', to='triage.case')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('entity', models.TextField(blank=True)),
                ('start', models.DateTimeField(null=True)),
                ('end', models.DateTimeField(null=True)),
                ('record', models.CharField(blank=True, max_length=20)),
                ('row', models.BigIntegerField(null=True)),
                ('verdict', models.CharField(choices=[('malicious', 'malicious'), ('expected', 'expected'), ('bad data', 'bad data'), ('unsure', 'unsure')], max_length=10)),
                ('note', models.TextField(blank=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('members', models.TextField(blank=True)),
                ('case', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='label', to='triage.case')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='sources.source')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='case',
            name='moved_by',
            field=models.ForeignKey(db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='moved', to='triage.label'),
        ),
        migrations.CreateModel(
            name='LabelSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=250)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('default_for', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='default_label_set', to='sources.source')),
                ('sources', models.ManyToManyField(blank=True, related_name='label_sets', to='sources.source')),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_sets', to='accounts.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='label',
            name='label_set',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='triage.labelset'),
        ),
        migrations.CreateModel(
            name='Rule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('entity', models.TextField(blank=True)),
                ('action', models.TextField(blank=True)),
                ('from_hour', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('to_hour', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('reason', models.CharField(max_length=500)),
                ('expires', models.DateTimeField()),
                ('ended', models.DateTimeField(null=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rules', to='sources.source')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.AddField(
            model_name='case',
            name='rule',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='cases', to='triage.rule'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['status', 'priority', 'source', 'fold', 'cause'], name='cases_by_priority'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['status', 'fold', 'priority', 'source', 'cause', 'assignee', 'start', 'end'], name='cases_by_fold'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(fields=['source', 'entity', 'start'], name='cases_by_entity'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('worked', True)), fields=['source', 'lines_kept'], name='worked_cases'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('announced', False)), fields=['source', 'status', 'cause'], name='new_cases'),
        ),
        migrations.AddIndex(
            model_name='case',
            index=models.Index(condition=models.Q(('went__isnull', False)), fields=['source', 'status'], name='gone_cases'),
        ),
    ]
