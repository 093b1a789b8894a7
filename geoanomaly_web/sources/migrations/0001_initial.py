import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('accounts', '0001_initial'),
        ('jobs', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Source',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('kind', models.CharField(blank=True, max_length=10)),
                ('entity_noun', models.CharField(default='user', max_length=40)),
                ('mapping', models.JSONField(default=dict)),
                ('threshold', models.FloatField(null=True)),
                ('learns_from_verdicts', models.BooleanField(default=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('revision', models.PositiveIntegerField(default=0)),
                ('needs_fit', models.BooleanField(default=False)),
                ('anchors', models.JSONField(default=dict)),
                ('retention_days', models.PositiveIntegerField(blank=True, null=True)),
                ('watch_pattern', models.CharField(blank=True, max_length=200)),
                ('is_silent', models.BooleanField(default=False)),
                ('noticed', models.DateTimeField(null=True)),
                ('is_demo', models.BooleanField(default=False)),
                ('workspace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sources', to='accounts.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('size', models.PositiveBigIntegerField(default=0)),
                ('route', models.CharField(choices=[('page', 'Page'), ('api', 'API'), ('folder', 'watched folder')], default='page', max_length=10)),
                ('original', models.CharField(blank=True, max_length=400)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('read', 'Read'), ('failed', 'Failed'), ('withdrawing', 'Withdrawing')], default='waiting', max_length=12)),
                ('receipt', models.JSONField(null=True)),
                ('accepted', models.PositiveBigIntegerField(default=0)),
                ('error', models.TextField(blank=True)),
                ('warning', models.TextField(blank=True)),
                ('first', models.DateTimeField(null=True)),
                ('last', models.DateTimeField(null=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='uploads', to='jobs.job')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='sources.source')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='WatchedFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('inode', models.CharField(max_length=40)),
                ('seen', models.CharField(blank=True, max_length=60)),
                ('taken', models.PositiveBigIntegerField(default=0)),
                ('taken_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='watched_files', to='sources.source')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('source', 'inode'), name='one_row_a_watched_file')],
            },
        ),
    ]
