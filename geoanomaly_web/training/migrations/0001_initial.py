import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('django_celery_beat', '0019_alter_periodictasks_options'),
        ('jobs', '0002_initial'),
        ('sources', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Schedule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cron', models.CharField(blank=True, max_length=100)),
                ('span_days', models.PositiveIntegerField(blank=True, null=True)),
                ('last_run', models.DateTimeField(null=True)),
                ('last_outcome', models.TextField(blank=True)),
                ('source', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='schedule', to='sources.source')),
                ('task', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='retraining', to='django_celery_beat.periodictask')),
            ],
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('status', models.CharField(choices=[('candidate', 'Candidate'), ('active', 'Active'), ('retired', 'Retired'), ('refused', 'Refused'), ('discarded', 'Discarded')], default='candidate', max_length=10)),
                ('occasion', models.CharField(blank=True, max_length=100)),
                ('refusal', models.TextField(blank=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('adopted', models.DateTimeField(null=True)),
                ('recipe', models.JSONField()),
                ('calibrated', models.BooleanField(default=True)),
                ('default_threshold', models.FloatField()),
                ('notes', models.JSONField(default=list)),
                ('facts', models.JSONField(default=dict)),
                ('scored', models.PositiveBigIntegerField(default=0)),
                ('inputs', models.CharField(blank=True, max_length=64)),
                ('key', models.CharField(max_length=32)),
                ('revision', models.CharField(max_length=32)),
                ('files', models.JSONField(default=dict)),
                ('stale_since', models.DateTimeField(null=True)),
                ('profile', models.JSONField(default=dict)),
                ('health', models.JSONField(default=dict)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to='jobs.job')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='trained_models', to='sources.source')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('source', 'number'), name='one_model_a_number'), models.UniqueConstraint(condition=models.Q(('status', 'active')), fields=('source',), name='one_active_model')],
            },
        ),
    ]
